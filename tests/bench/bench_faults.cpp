// How soon Stop takes effect, and what a thousand mixed runs and faults leave behind.
// bench_faults [opencl|cuda [RUNS]]
#include "engine/client/machines/Machine.h"
#include "engine/common/timing/Statistics.h"
#include "tests/support/FaultyKernels.h"
#include "tests/support/Processes.h"
#include "tests/support/Sandbox.h"

#include <cstdio>

#include <unistd.h>

using namespace ks;
using namespace ks::test;

namespace {

double millisecondsSince(Clock::time_point start)
{
    return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

/// `kills`: the kernel must be gone too, which it is when its driver's process is.
void timeStops(const Rig& rig, Activity phase, const Draft& draft, bool kills)
{
    std::vector<double> answers, ends;
    for (int round = 0; round < 7; ++round) {
        rig.runOnce(kernelWith(rig, "out[i] = i;"), eightInts);
        const std::vector<int> children = descendants(rig.target.machine->processId());
        const StoppedRun run = runAndStop(rig, draft, phase, phase == Activity::Compiling ? 0.005 : 0.3);
        answers.push_back(run.result.status == RunStatus::Cancelled ? millisecondsSince(run.asked) : 1e9);
        while (kills && std::ranges::all_of(children, isAlive) && millisecondsSince(run.asked) < 5000)
            QTest::qSleep(1);
        ends.push_back(millisecondsSince(run.asked));
    }
    std::printf("Stop while %s: the run ends after %.1f ms, at worst %.1f",
                phase == Activity::Compiling ? "compiling"
                : phase == Activity::Filling ? "filling"
                : phase == Activity::Running ? "running"
                                             : "timing",
                median(answers), std::ranges::max(answers));
    if (kills)
        std::printf("; the kernel's process after %.0f ms, at worst %.0f", median(ends),
                    std::ranges::max(ends));
    std::puts(" (goal 200 ms)");
}

void printFootprint(const Rig& rig, int runs, int wrong)
{
    const int worker = rig.target.machine->processId();
    double children = 0;
    for (const int child : descendants(worker))
        children += megabytesOf(child);
    std::printf(
        "After %4d runs (%d ended wrongly): app %.1f MB and %zu descriptors; worker %.1f MB and %zu; its "
        "%zu children %.0f MB\n",
        runs, wrong, megabytesOf(getpid()), descriptorCount(getpid()), megabytesOf(worker),
        descriptorCount(worker), descendants(worker).size(), children);
}

} // namespace

int main(int argc, char** argv)
{
    const Sandbox sandbox;
    const Rig rig(argc > 1 && argv[1] == std::string_view("cuda") ? Backend::Cuda : Backend::OpenCl);
    const auto runs = static_cast<int>(parseInteger(argc > 2 ? argv[2] : "").value_or(1000));
    std::puts(rig.target.device.name.c_str());

    int wrong = 0;
    for (int number = 1; number <= runs; ++number) {
        wrong += !runMixed(rig, number - 1);
        if (number == 2 * mixLength || number % (10 * mixLength) == 0 || number == runs)
            printFootprint(rig, number, wrong);
    }

    const std::string good = kernelWith(rig, "out[i] = i;");
    const std::string slowFill = replaced(eightInts, "expect = 'i'", "fill = 'sum(k, 0, 1 << 40, k ^ i)'");
    timeStops(rig, Activity::Running, rig.draft(endless(rig), eightInts), true);
    timeStops(rig, Activity::Filling, rig.draft(good, slowFill), false);
    timeStops(rig, Activity::Timing, rig.draft(good, eightInts), false);
    timeStops(rig, Activity::Compiling,
              rig.draft(kernelWith(rig, concat("out[i] = ", getpid(), ";")), eightInts), false);
    return wrong > 0;
}
