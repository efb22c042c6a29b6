// Traces and profiles the first kernel of each of other people's files, with guessed arguments:
// bench_outside FILE…. With no device for a file, it only compiles the kernel with the probes for tracing.
#include "engine/client/experiment/ExperimentFile.h"
#include "engine/client/jobs/profile/Profiling.h"
#include "engine/client/jobs/run/Inspect.h"
#include "engine/client/jobs/run/Preparation.h"
#include "engine/client/jobs/trace/TracedProgram.h"
#include "engine/client/jobs/trace/Tracing.h"
#include "engine/common/base/Text.h"
#include "tests/support/Rig.h"
#include "tests/support/Sandbox.h"

#include <QCoreApplication>

#include <iostream>

using namespace ks;
using namespace ks::test;

namespace {

std::string skippedText(const std::set<FileLine>& skipped)
{
    std::string text;
    for (const auto& [file, line] : skipped)
        text += concat(text.empty() ? "; no probes at " : " ", file, ':', line);
    return text.substr(0, 200);
}

/// Starts with a tick if it works, and is empty if the plain kernel does not.
std::string outcomeOf(const Target& target, Draft draft)
{
    const Compiler compiler(target, {});
    Preparation prepared = prepareRun(draft, {}, compiler);
    if (!prepared.result.kernelChoices.empty()) {
        draft.experiment.launches = {{prepared.result.kernelChoices[0]}};
        prepared = prepareRun(draft, {}, compiler);
    }
    if (prepared.result.error)
        return {};
    if (target.device.address.onlyCompiles()) {
        std::string text;
        const Error error = errorOf([&] {
            text = skippedText(
                tracedProgram(prepared.program, {prepared.spec.launches[0].kernel}, 1, 256, compiler)
                    ->skipped);
        });
        return error.message.empty() ? "✓ compiles" + text : "✗ " + error.message;
    }
    const RunOptions options{.once = true, .timeout = 3};
    const RunResult result = runExperiment(target, draft, options, {});
    if (result.error)
        return {};
    const Trace trace = traceRun(target, draft, options, result, ItemQuestion(), {});
    const Profile profile = profileRun(target, draft, options, result, {});
    return concat(trace.error ? "✗ " + trace.error->message : concat("✓ ", trace.steps.size(), " steps"),
                  trace.verified ? "" : ", not verified", skippedText(trace.skipped), "; ",
                  profile.error ? profile.error->message : counted(profile.findings.size(), "finding"));
}

} // namespace

int main(int argc, char** argv)
{
    const QCoreApplication application(argc, argv);
    const Rig openCl;
    std::optional<Rig> cuda;
    errorOf([&] { cuda.emplace(Backend::Cuda); });
    int tried = 0, worked = 0;
    for (const char* path : std::span(argv, static_cast<std::size_t>(argc)).subspan(1)) {
        const Draft draft{loadExperiment(path)};
        const std::string outcome =
            outcomeOf(backendOf(draft.experiment) == Backend::OpenCl ? openCl.target
                      : cuda                                         ? cuda->target
                             : compileOnlyTarget(openCl.target.machine, Backend::Cuda),
                      draft);
        tried += !outcome.empty();
        worked += outcome.starts_with("✓");
        std::cout << path << ": " << (outcome.empty() ? "does not run" : outcome) << '\n' << std::flush;
    }
    std::cout << worked << " of the " << tried << " kernels that run can be traced.\n";
}
