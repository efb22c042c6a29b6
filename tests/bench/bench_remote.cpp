// What 100 ms of round-trip delay cost: a warm edit-and-run, and a report of 32 workers.
#include "engine/common/base/Clock.h"
#include "engine/common/base/Text.h"
#include "tests/support/FakeDrivers.h"
#include "tests/support/Rig.h"

#include <QCoreApplication>
#include <QThread>

#include <cstdio>
#include <random>

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

using namespace ks;
using namespace ks::test;

namespace {

double median(std::vector<double> values)
{
    std::ranges::sort(values);
    return values[values.size() / 2];
}

std::string slowLink(const Sandbox& box)
{
    return concat(buildPath("tests/slow_link"), " 100 ", box.path("link.log"));
}

/// How often the app has spoken after hearing from the worker.
std::size_t requestsIn(const Sandbox& box)
{
    return static_cast<std::size_t>(std::ranges::count_if(
        split(box.read("link.log"), '\n'), [last = '<'](const std::string& line) mutable {
            return !line.empty() && std::exchange(last, line[0]) == '<' && line[0] == '>';
        }));
}

/// Each edit gives a source that no cache has seen.
void editAndRun(const Sandbox& box)
{
    const Rig here, there(Backend::OpenCl, {}, slowLink(box));
    std::random_device random;
    const auto edit = [&](const Rig& rig) {
        const std::string source =
            concat("kernel void k(global uint* out) { out[get_global_id(0)] = ", random(), "u; }");
        const Stopwatch watch;
        if (const RunResult result =
                rig.runOnce(source, "[args]\nout = { count = 1024 }\n[[launch]]\nglobal = 1024\n");
            result.error)
            qFatal("%s", messageOf(result).c_str());
        return 1e3 * watch.seconds();
    };
    edit(here);
    edit(there);
    constexpr int rounds = 21;
    const std::size_t before = requestsIn(box);
    std::vector<double> local, remote;
    for (int round = 0; round < rounds; ++round) {
        local.push_back(edit(here));
        remote.push_back(edit(there));
    }
    const double trips = static_cast<double>(requestsIn(box) - before) / rounds;
    std::printf("Warm edit-and-run   local %.0f ms   with 100 ms %.0f ms   more by %.0f ms   round trips on "
                "the link %.2f (goal 2: %s)\n",
                median(local), median(remote), median(remote) - median(local), trips,
                trips <= 2 ? "met" : "missed");
}

double childSeconds()
{
    // Drivers' processes outlive their worker by moments, and then fall to us.
    while (wait(nullptr) > 0) {
    }
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
    return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

/// Seconds on the clock, and of all processes on the CPU.
std::pair<double, double> timeReport(const Sandbox& box, int workers, const Environment& environment)
{
    std::string fleet;
    for (int k = 0; k < workers; ++k)
        fleet += slowLink(box) + '\n';
    std::vector<double> walls, cpus;
    for (int round = 0; round < 3; ++round) {
        const double before = childSeconds();
        const Stopwatch watch;
        const Outcome outcome =
            box.run({"report", "-o", "fleet.html", "--via-file", box.write("fleet", fleet)}, environment);
        walls.push_back(watch.seconds());
        cpus.push_back(childSeconds() - before);
        if (outcome.exitCode != 0 || (workers > 1 && !contains(outcome.err, "All 32 machines are identical")))
            qFatal("%s", outcome.err.c_str());
    }
    return {median(walls), median(cpus)};
}

void fleetReport(const Sandbox& box, const char* title, const std::string& driver)
{
    const Environment environment = withDrivers(box, {driver});
    const double one = timeReport(box, 1, environment).first;
    const auto [all, cpu] = timeReport(box, 32, environment);
    const double shared = cpu / QThread::idealThreadCount(), ratio = (all - shared) / one;
    std::printf("Report, %-12s 1 worker %.2f s   32 workers %.2f s, of which shared CPU %.2f s   ratio "
                "beyond that %.2f (goal 2: %s)\n",
                title, one, all, shared, ratio, ratio <= 2 ? "met" : "missed");
}

} // namespace

int main(int argc, char** argv)
{
    const QCoreApplication application(argc, argv);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    const Sandbox box;
    editAndRun(box);
    fleetReport(box, "PoCL", "pocl");
    fleetReport(box, "idle driver", "plain");
}
