#include "engine/client/jobs/profile/HardwareCounters.h"

#include "engine/client/instrument/Instrumentation.h"
#include "engine/client/jobs/profile/InstrumentedRun.h"
#include "engine/client/machines/Machine.h"
#include "engine/common/base/Clock.h"
#include "engine/common/base/Text.h"
#include "engine/common/protocol/CounterRequests.h"

#include <algorithm>

namespace ks {
namespace {

/// What a warp waits for, in place of the name of the unit that it waits at.
std::string stallText(const std::string& reason)
{
    static const std::map<std::string, const char*> texts = {
        {"long_scoreboard", "global memory"},
        {"short_scoreboard", "shared memory or special functions"},
        {"lg_throttle", "queue to global memory"},
        {"mio_throttle", "queue to shared memory"},
        {"tex_throttle", "queue to textures"},
        {"math_pipe_throttle", "busy arithmetic unit"},
        {"wait", "latency of arithmetic"},
        {"not_selected", "other warps"},
        {"selected", "issuing"},
        {"drain", "stores before the exit"},
        {"imc_miss", "constant cache"},
        {"no_instructions", "instruction cache"}};
    const auto found = texts.find(reason);
    return found == texts.end() ? replaced(reason, "_", " ") : found->second;
}

void addStalls(Profile& profile, const std::vector<StallSamples>& stalls, const SourceFiles& source)
{
    double all = 0;
    for (const StallSamples& stall : stalls)
        all += stall.line > 0 ? static_cast<double>(stall.samples) : 0;
    for (LineProfile& line : profile.lines) {
        std::uint64_t sum = 0, most = 0;
        for (const StallSamples& stall : stalls) {
            if (stall.line != line.place.line || source.locate({stall.file}).file != line.place.file)
                continue;
            sum += stall.samples;
            line.stallReason = stall.samples > most ? stallText(stall.reason) : line.stallReason;
            most = std::max(most, stall.samples);
        }
        if (all > 0)
            line.stallShare = static_cast<double>(sum) / all;
    }
}

} // namespace

bool hasHardwareCounters(const Target& target)
{
    return instrumentationOf(target.device.address.backend()).hasHardwareCounters;
}

void addHardwareCounters(Profile& profile, const Target& target, const Draft& draft,
                         const RunOptions& options, const RunResult& plain, const std::stop_token& stop)
{
    if (profile.error || !hasHardwareCounters(target))
        return;
    const Stopwatch watch;
    HardwareCounts counts;
    try {
        const InstrumentedRun run(target, draft, options, plain, stop);
        MeasureCounters request{{.site = run.compiler().site(),
                                 .runs = {run.prepared().spec},
                                 .timeout = options.timeout,
                                 .once = true}};
        dropExpectations(request.execution.runs[0], target.device.address.backend());
        counts = target.machine->call(request, {stop});
        addStalls(profile, counts.stalls, run.prepared().program.source);
    } catch (const std::exception&) {
        counts.obstacle = currentError().message;
    }
    const auto add = [&](const char* key, const char* label, const std::optional<double>& value,
                         bool isShare) {
        if (value)
            profile.metrics.push_back({key, label, *value, isShare});
    };
    add("l1_hit_rate", "L1 hit rate", counts.l1HitRate, true);
    add("l2_hit_rate", "L2 hit rate", counts.l2HitRate, true);
    add("achieved_occupancy", "Achieved occupancy", counts.occupancy, true);
    if (counts.memoryBytes && plain.time.median > 0)
        add("dram_bytes_per_second", "DRAM throughput", *counts.memoryBytes / plain.time.median * 1e9, false);
    if (!counts.obstacle.empty())
        profile.notes.push_back(concat(profile.metrics.empty() ? "there are no hardware counters: "
                                                               : "there are no stall reasons: ",
                                       counts.obstacle));
    profile.nanoseconds += watch.nanoseconds();
}

} // namespace ks
