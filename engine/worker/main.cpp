// kernelscope-worker: serves one app over standard input and output or, with --driver, is a worker's child.
#include "engine/core/Text.h"
#include "engine/core/Version.h"
#include "engine/drivers/Driver.h"
#include "engine/protocol/Askpass.h"
#include "engine/protocol/Greeting.h"
#include "engine/protocol/Process.h"
#include "engine/worker/Services.h"

#include <csignal>
#include <cstdio>

#include <fcntl.h>
#include <sys/resource.h>

namespace {

using namespace ks;

void raiseLimit(int resource, rlim_t wanted)
{
    rlimit limit{};
    getrlimit(resource, &limit);
    limit.rlim_cur = std::max(limit.rlim_cur, std::min(wanted, limit.rlim_max));
    setrlimit(resource, &limit);
}

int runWorker()
{
    // Children inherit these. PoCL keeps a whole group's private arrays on one thread's stack,
    // and each buffer takes a descriptor.
    raiseLimit(RLIMIT_STACK, 64 << 20);
    raiseLimit(RLIMIT_NOFILE, 16384);

    const Descriptor output(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 10));
    dup2(STDERR_FILENO, STDOUT_FILENO);
    DriverPool drivers;
    RunStore runs;
    Server server(STDIN_FILENO, output.number());
    serveLink(server);
    serveSurveys(server, drivers);
    serveRuns(server, drivers, runs);
    serveViews(server, runs);
    server.run(Server::Threading::Concurrent, 0.3);
    return 0;
}

int runChild(DriverId::Kind kind)
{
    // Crashing kernels are everyday work, and a core of a driver's process takes seconds to write.
    const rlimit noCore{};
    setrlimit(RLIMIT_CORE, &noCore);
    fcntl(Process::linkDescriptor, F_SETFD, FD_CLOEXEC);
    {
        Server server(Process::linkDescriptor, Process::linkDescriptor);
        serveDriver(server, kind);
        server.run(Server::Threading::Serial, 0.05);
        alarm(3); // a driver may hang while its handles are released
    }
    return 0;
}

} // namespace

int main(int argc, char** argv)
{
    std::signal(SIGPIPE, SIG_IGN);
    const std::vector<std::string_view> arguments(argv + 1, argv + argc);
    if (isAskpass(argv[0]))
        return runAskpass(argv[0], arguments.empty() ? "" : arguments[0]);
    if (arguments.empty())
        return runWorker();
    if (arguments.size() == 2 && arguments[0] == "--driver") {
        if (const auto kind = driverKindNamed(arguments[1]))
            return runChild(*kind);
    }
    if (arguments[0] == "--version")
        return std::puts(concat("kernelscope-worker ", productVersion()).c_str()) < 0;
    if (arguments[0] == "--build")
        return std::puts(concat(protocolBuild()).c_str()) < 0;
    std::fputs("kernelscope starts this program by itself; see kernelscope --help\n", stderr);
    return 2;
}
