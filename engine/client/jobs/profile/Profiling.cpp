#include "engine/client/jobs/profile/Profiling.h"

#include "engine/client/instrument/Instrumentation.h"
#include "engine/client/jobs/profile/Bottlenecks.h"
#include "engine/client/jobs/profile/InstrumentedRun.h"
#include "engine/common/base/Clock.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"

namespace ks {
namespace {

void count(const InstrumentedRun& run, const RunResult& plain, Profile& profile)
{
    const BuiltProgram& built = run.prepared().program;
    const std::unique_ptr<Counters> counters =
        instrumentationOf(built.program.backend)
            .counters(built, run.kernels(), plain.launches, run.compiler());
    LogRequest request{.program = counters->program, .logWords = 16}; // the first words are for ks_select
    std::vector<CounterLayout> layouts;
    for (const LaunchResult& launch : plain.launches) {
        CounterLayout& layout = layouts.emplace_back(counters->layoutFor(launch));
        layout.start = request.logWords;
        request.logWords += layout.words;
        for (const std::uint64_t setting : {layout.start, layout.words, layout.stride, layout.itemWords,
                                            layout.executionLimit, layout.logStride})
            request.settings.push_back({concat(setting)});
    }
    const LoggedRun logged = run.execute(request);
    for (std::size_t k = 0; k < layouts.size(); ++k) {
        const LaunchResult& launch = plain.launches[k];
        const std::uint64_t groups = groupCountOf(launch),
                            sampled = sampledGroupCount(groups, layouts[k].stride);
        LaunchProfile& counted = profile.launches.emplace_back(
            counters->read(LogWords(logged.log).subspan(layouts[k].start, layouts[k].words), layouts[k],
                           launch, static_cast<double>(groups) / static_cast<double>(sampled)));
        counted.groups = groups;
        counted.sampledGroups = sampled;
        if (sampled < groups)
            profile.notes.push_back(concat("'", launch.kernel, "' is sampled: ", groupedText(sampled),
                                           " of its ", groupedText(groups),
                                           " groups were counted, and the counts are scaled to all"));
    }
    profile.method = counters->method;
    profile.notes.insert(profile.notes.end(), counters->notes.begin(), counters->notes.end());
    profile.verified = logged.compared && logged.difference.empty();
    if (!logged.difference.empty())
        profile.notes.push_back(
            concat("the instrumented kernel's output differs from the plain one's in ", logged.difference,
                   "; with a race, or atomics whose order matters, the counts may differ too"));
}

void sumLaunches(Profile& profile)
{
    LaunchProfile all;
    for (const LaunchProfile& launch : profile.launches) {
        for (const LineProfile& line : launch.lines)
            all.lineAt(line.place).add(line);
        profile.bytesRead += launch.bytes(AccessKind::Load);
        profile.bytesWritten += launch.bytes(AccessKind::Store);
        profile.flops += launch.flops();
    }
    profile.lines = std::move(all.lines);
}

} // namespace

Profile profileRun(const Target& target, const Draft& draft, const RunOptions& options,
                   const RunResult& plain, const std::stop_token& stop)
{
    if (plain.error)
        return {.error = plain.error};
    const Stopwatch watch;
    try {
        const InstrumentedRun run(target, draft, options, plain, stop);
        Profile profile;
        count(run, plain, profile);
        findBottlenecks(profile, plain, run.prepared(), target.device);
        sumLaunches(profile);
        profile.nanoseconds = watch.nanoseconds();
        return profile;
    } catch (const std::exception&) {
        Error error = currentError();
        if (error.cause != Cause::Cancelled)
            error.message.insert(0, "the kernel cannot be profiled: ");
        return {.error = error};
    }
}

void applyCounts(const Profile& profile, RunResult& result)
{
    for (std::size_t k = 0; k < profile.launches.size() && k < result.launches.size(); ++k) {
        const LaunchProfile& counted = profile.launches[k];
        LaunchResult& launch = result.launches[k];
        launch.flops = launch.flops > 0 ? launch.flops : counted.flops();
        // What is read again comes from a cache, so the buffers' sizes stay the bound.
        if (const double bytes = counted.bytes(AccessKind::Load) + counted.bytes(AccessKind::Store);
            launch.bytesEstimated && bytes > 0) {
            launch.bytes = memoryTraffic(counted, launch, result);
            launch.bytesEstimated = launch.bytes < bytes;
        }
    }
}

} // namespace ks
