// kernelscope-worker: serves one app over standard input and output or, with --driver, is a worker's child.
#include "engine/common/base/Text.h"
#include "engine/common/base/Version.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/protocol/Greeting.h"
#include "engine/common/system/Askpass.h"
#include "engine/common/system/Process.h"
#include "engine/common/system/Reaper.h"
#include "engine/common/system/Stream.h"
#include "engine/common/system/ThisProcess.h"
#include "engine/driver/Driver.h"
#include "engine/worker/Services.h"

#include <cstdio>

namespace {

using namespace ks;

int runWorker()
{
    // Children inherit these. PoCL keeps a whole group's private arrays on one thread's stack,
    // and each buffer takes a descriptor.
    raiseStackLimit(64 << 20);
    raiseDescriptorLimit(16384);

    const Descriptor output = takeStandardOutput();
    DriverPool drivers;
    RunStore runs;
    Server server(stream::standardInput, output.number());
    serveHeartbeat(server);
    serveSurveys(server, drivers);
    serveRuns(server, drivers, runs);
    serveViews(server, runs);
    server.run(Server::Threading::Concurrent, 0.3);
    return 0;
}

int runChild(const DriverId& driver)
{
    // Crashing kernels are everyday work, and a core of a driver's process takes seconds to write.
    forgoCoreDumps();
    keepFromChildren(Process::linkDescriptor);
    {
        Server server(Process::linkDescriptor, Process::linkDescriptor);
        serveDriver(server, driver);
        server.run(Server::Threading::Serial, 0.05);
        endAfter(3); // a driver may hang while its handles are released
    }
    return 0;
}

} // namespace

int main(int argc, char** argv)
{
    ignoreBrokenPipes();
    const std::vector<std::string_view> arguments(argv + 1, argv + argc);
    if (isAskpass(argv[0]))
        return runAskpass(argv[0], arguments.empty() ? "" : arguments[0]);
    if (arguments.empty())
        return runWorker();
    if (arguments.size() == 2 && arguments[0] == "--driver") {
        if (const auto driver = driverNamed(arguments[1]))
            return runChild(*driver);
    }
    if (arguments.size() == 2 && arguments[0] == Reaper::flag)
        return runReaper(arguments[1]);
    if (arguments[0] == "--version")
        return std::puts(concat("kernelscope-worker ", productVersion()).c_str()) < 0;
    if (arguments[0] == "--build")
        return std::puts(concat(protocolBuild()).c_str()) < 0;
    std::fputs("kernelscope starts this program by itself; see kernelscope --help\n", stderr);
    return 2;
}
