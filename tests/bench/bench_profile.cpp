// Times profile and trace on every example, and holds the counts against Nsight Compute's where that is
// installed and allowed: bench_profile opencl|cuda [SELECTOR].
#include "engine/client/files/Files.h"
#include "engine/client/files/Installation.h"
#include "engine/client/instrument/TraceWalk.h"
#include "engine/client/jobs/profile/HardwareCounters.h"
#include "engine/client/jobs/profile/Profiling.h"
#include "engine/client/jobs/trace/Tracing.h"
#include "engine/common/base/Clock.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/system/Process.h"
#include "tests/support/Rig.h"
#include "tests/support/Sandbox.h"

#include <QCoreApplication>

#include <iostream>
#include <random>

using namespace ks;
using namespace ks::test;

namespace {

const std::vector<std::string> exampleNames = split("bfs blur histogram mandelbrot matmul-naive matmul-tiled "
                                                    "nbody powers reduction saxpy scan stencil transpose",
                                                    ' ');

/// For each example, its sectors and its wavefronts. A kernel called `separator` runs after each.
std::vector<std::array<double, 2>> countsOfNcu(const std::string& self)
{
    const ProgramOutcome outcome = runProgram(
        {"env", "KERNELSCOPE_FILL=host", "ncu", "--clock-control", "none", "--target-processes", "all",
         "--csv", "--print-units", "base", "--kernel-name", "regex:^(?!ks_|kernelscope|empty)", "--metrics",
         "memory_l2_theoretical_sectors_global,memory_l1_wavefronts_shared", self, "plain"},
        120);
    std::vector<std::array<double, 2>> counts(1);
    for (const std::string& line : split(outcome.output, '\n')) {
        const bool isShared = contains(line, "memory_l1_wavefronts_shared");
        const std::vector<std::string> cells = split(line, '"');
        if (contains(line, "separator") && !isShared)
            counts.emplace_back();
        else if (cells.size() > 2 && contains(line, "memory_l"))
            counts.back().at(isShared) +=
                parseDouble(replaced(split(cells[cells.size() - 2], ' ')[0], ",", "")).value_or(0);
    }
    counts.pop_back();
    if (counts.size() != exampleNames.size())
        std::cout << "ncu gave no counts: " << (outcome.errors + outcome.output).substr(0, 1500) << '\n';
    return counts;
}

/// How long `ncu --set full` takes on the example's exported program, in ns. Nothing if it did not work.
std::optional<double> timeOfNcu(const std::string& name)
{
    const Sandbox box;
    box.run({"export", concat(resourceDir(), "/examples/", name, "-cuda.toml"), "-o", "main.cu"});
    runProgram({"nvcc", "-arch=native", "-lineinfo", box.path("main.cu"), "-o", box.path("main")}, 120);
    const Stopwatch watch;
    const ProgramOutcome outcome =
        runProgram({"ncu", "--clock-control", "none", "--set", "full", "--launch-count", "1", "-o",
                    box.path("report"), box.path("main")},
                   120);
    return outcome.exitCode == 0 ? std::optional(watch.nanoseconds()) : std::nullopt;
}

/// An edit that no cache has seen, as in Live.
Draft edited(Draft draft)
{
    const std::string& path = draft.experiment.sources.at(0);
    draft.openFiles[path] = concat(readText(path, 1 << 20), "\n// ", std::random_device()(), '\n');
    return draft;
}

/// What the window asks for at each step, at the end of the longest record.
void timeStepping(const Rig& rig)
{
    const Draft draft =
        rig.draft(concat(factsOf(rig.target.device).kernelQualifier,
                         " void k(int n) { int w[4];\nfor (int k = 0; k < n; ++k)\nw[k % 4] = k; }"),
                  "args.n = 1000000\n[[launch]]\nglobal = 1");
    const RunOptions options{.once = true};
    const Trace trace = traceRun(rig.target, draft, options, runExperiment(rig.target, draft, options, {}),
                                 ItemQuestion(), {});
    if (trace.error)
        throw Failure(*trace.error);
    const Stopwatch watch;
    const std::size_t variables = variablesAt(trace, stepFrom(trace, 0, Stepping::Out, false)).size();
    std::cout << concat("A record of ", groupedText(trace.steps.size()), " steps took ",
                        durationText(trace.nanoseconds), "; stepping through all of it and listing ",
                        variables, " variables, ", durationText(watch.nanoseconds()), '\n');
}

} // namespace

int main(int argc, char** argv)
{
    const QCoreApplication application(argc, argv);
    const bool isPlain = argc > 1 && std::string(argv[1]) == "plain";
    const Backend backend = backendWithKey(argc > 1 && !isPlain ? argv[1] : "cuda").value();
    const auto peer =
        backend == Backend::Cuda && !isPlain ? countsOfNcu(argv[0]) : std::vector<std::array<double, 2>>();
    const Rig rig(backend, argc > 2 ? argv[2] : "");
    const RunOptions options{.once = isPlain, .budget = 0.01};
    for (std::size_t k = 0; k < exampleNames.size(); ++k) {
        const Draft draft = edited(example(concat(exampleNames[k], factsOf(backend).experimentSuffix)));
        const RunResult result = runExperiment(rig.target, draft, options, {});
        if (isPlain) {
            rig.runOnce("__global__ void separator() {}", "[[launch]]\nglobal = 1");
            continue;
        }
        const Profile profile = profileRun(rig.target, draft, options, result, {});
        const Trace trace = traceRun(rig.target, draft, options, result, ItemQuestion{{1}}, {});
        const Trace again = traceRun(rig.target, draft, options, result, ItemQuestion{{2}}, {});
        Profile measured = profile;
        addHardwareCounters(measured, rig.target, draft, options, result, {});
        // These have one launch each, so that both sides measure the same.
        const std::optional<double> ofNcu =
            !peer.empty() && contains("matmul-tiled saxpy transpose", exampleNames[k])
                ? timeOfNcu(exampleNames[k])
                : std::nullopt;
        LineProfile sum;
        for (const LineProfile& line : profile.lines)
            sum.add(line);
        const auto countText = [&](double own, std::size_t which) {
            return concat(fixedText(own, 0),
                          k < peer.size() ? concat(" (ncu ", fixedText(peer[k].at(which), 0), ')') : "");
        };
        std::cout << concat(exampleNames[k], ": ", durationText(result.time.median), "; sectors ",
                            countText(sum.global.transactions, 0), ", wavefronts ",
                            countText(sum.shared.transactions, 1), "; profile ",
                            profile.error ? profile.error->message : durationText(profile.nanoseconds),
                            profile.verified ? "" : " NOT VERIFIED", ", with ", measured.metrics.size(),
                            " counters ", durationText(measured.nanoseconds),
                            ofNcu ? concat(" (ncu ", durationText(*ofNcu), ')') : "", "; trace of ",
                            trace.steps.size(), " steps ",
                            trace.error ? trace.error->message : durationText(trace.nanoseconds),
                            trace.verified ? "" : " NOT VERIFIED", ", with no compile ",
                            durationText(again.nanoseconds))
                  << '\n'
                  << std::flush;
    }
    if (!isPlain)
        timeStepping(rig);
}
