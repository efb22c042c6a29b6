#include "engine/client/jobs/profile/Bottlenecks.h"

#include "engine/client/jobs/profile/LaunchFindings.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "engine/common/expression/Evaluator.h"
#include "engine/common/plan/BufferSpec.h"
#include "engine/common/plan/Shape.h"

#include <algorithm>
#include <numeric>

namespace ks {
namespace {

constexpr double ceilingShare = 0.8, minGain = 1.05, heavyRereading = 32;
constexpr double launchNanoseconds = 4000; ///< A launch that is shorter is mostly its own overhead.

/// What the launch and its local pointers ask for; 0 where that depends on what only the worker knows.
std::uint64_t dynamicSharedBytes(const RunSpec& spec, std::size_t index, const LaunchResult& result,
                                 const Device& device)
{
    const LaunchSpec& launch = spec.experiment.launches.at(index);
    try {
        Names names(spec.experiment, spec.config, limitsOf(device));
        const Scope scope =
            names.scope().with("local_size", static_cast<std::int64_t>(product(result.local)));
        std::uint64_t bytes = launch.shared ? evaluateCount(*launch.shared, scope, 0) : 0;
        for (const Parameter& parameter : spec.launches[index].kernel.parameters) {
            const Setting* entry = namedEntry(spec.experiment, boundValue(launch, parameter));
            const Value* count =
                entry && entry->value.table() ? findSetting(*entry->value.table(), "count") : nullptr;
            if (parameter.kind == Parameter::Kind::Local && count)
                bytes += evaluateCount(*count, scope) * parameter.type.size;
        }
        return bytes;
    } catch (const Failure&) {
        return 0;
    }
}

/// How near a launch comes to the device's peaks.
struct Utilisation {
    double memory = 0, arithmetic = 0;
    bool isCached = false;
    double rereading = 0; ///< The bytes that are loaded, over those that reach memory.

    bool atCeiling() const { return (memory >= ceilingShare && !isCached) || arithmetic >= ceilingShare; }
};

Utilisation utilisationOf(const LaunchProfile& counted, const LaunchResult& launch, const RunResult& result,
                          const GpuModel& gpu)
{
    const double seconds = launch.time.median / 1e9, traffic = memoryTraffic(counted, launch, result);
    const double rereading = counted.bytes(AccessKind::Load) / std::max(traffic, 1.0);
    if (!gpu.isReal || !(seconds > 0))
        return {.rereading = rereading};
    return {result.peakBytes > 0 ? traffic / seconds / result.peakBytes : 0,
            result.peakFlops > 0 ? counted.flops() / seconds / result.peakFlops : 0,
            !result.cold &&
                traffic / static_cast<double>(launch.passes) <= static_cast<double>(gpu.cacheBytes),
            rereading};
}

std::string summaryOf(const LaunchResult& launch, const Utilisation& used, const GpuModel& gpu,
                      bool hasFindings)
{
    const auto percent = [](double share) { return fixedText(100 * share, 0) + '%'; };
    const std::string name = concat('\'', launch.kernel, '\'');
    if (used.atCeiling())
        return used.arithmetic >= ceilingShare
                   ? concat(name, " is at its ceiling, with ", percent(used.arithmetic),
                            " of the device's peak arithmetic. Only computing less would make it faster.")
                   : concat(name, " is at its ceiling, with ", percent(used.memory),
                            " of the memory's peak bandwidth. Only moving fewer bytes would make it faster.");
    std::string text =
        used.rereading >= heavyRereading
            ? concat(name, " loads ", roundedText(used.rereading),
                     "× the bytes that it uses, so tiles in shared memory or in registers may help. ")
        : hasFindings ? ""
                      : "The counts show nothing to fix. ";
    if (gpu.isReal && launch.time.median < launchNanoseconds * static_cast<double>(launch.passes))
        return concat(text, name, " is so short that most of its time is the launch itself.");
    if (used.memory > 0)
        text +=
            concat(name, " reaches ", percent(used.memory), " of the memory's peak bandwidth",
                   used.isCached ? " (its data fits in the cache)" : "",
                   used.arithmetic > 0 ? concat(" and ", percent(used.arithmetic), " of the peak arithmetic.")
                                       : ".");
    return std::string(trimmed(text));
}

} // namespace

double memoryTraffic(const LaunchProfile& counted, const LaunchResult& launch, const RunResult& result)
{
    double traffic = 0, all = 0;
    for (const BufferResult& buffer : result.buffers)
        all += static_cast<double>(buffer.count * buffer.type.size * launch.passes);
    for (const AccessKind direction : {AccessKind::Load, AccessKind::Store}) {
        std::map<std::string, double> moved;
        for (const AccessProfile& access : counted.accesses) {
            if (access.space == AddressSpace::Global &&
                (access.kind == direction || access.kind == AccessKind::Atomic))
                moved[access.array] += access.counts.lanes * static_cast<double>(access.size);
        }
        double sum = 0;
        for (const auto& [name, bytes] : moved) {
            const auto buffer = std::ranges::find(result.buffers, name, &BufferResult::name);
            sum +=
                buffer == result.buffers.end()
                    ? bytes
                    : std::min(bytes, static_cast<double>(buffer->count * buffer->type.size * launch.passes));
        }
        traffic += std::min(sum, all);
    }
    return traffic;
}

void findBottlenecks(Profile& profile, const RunResult& plain, const Preparation& prepared,
                     const Device& device)
{
    const GpuModel gpu = gpuModelOf(device);
    if (!gpu.isReal)
        profile.method +=
            concat(", in ", gpu.multiprocessors, " multiprocessors; the times are this device's");
    std::vector<double> cycles, weights;
    for (std::size_t k = 0; k < profile.launches.size(); ++k) {
        LaunchProfile& counted = profile.launches[k];
        cycles.push_back(distributeCycles(counted, memoryTraffic(counted, plain.launches[k], plain), gpu));
        weights.push_back(gpu.isReal && plain.time.median > 0
                              ? plain.launches[k].time.median
                              : cycles[k] /
                                    static_cast<double>(std::min(counted.groups, gpu.multiprocessors)));
    }
    const double whole = std::reduce(weights.begin(), weights.end());
    for (std::size_t k = 0; k < profile.launches.size(); ++k) {
        LaunchProfile& counted = profile.launches[k];
        const LaunchResult& launch = plain.launches[k];
        for (LineProfile& line : counted.lines)
            line.costShare *= weights[k] / whole;
        if (utilisationOf(counted, launch, plain, gpu).atCeiling())
            continue;
        for (ProfileFinding& finding :
             findingsOf({counted, launch, prepared.spec.launches[k].kernel, prepared.program.source, gpu,
                         cycles[k], dynamicSharedBytes(prepared.spec, k, launch, device), factsOf(device)})) {
            finding.gain = 1 / (1 - weights[k] / whole * (1 - 1 / finding.gain));
            const auto same = std::ranges::find_if(profile.findings, [&](const ProfileFinding& other) {
                return other.message == finding.message && other.place == finding.place;
            });
            if (finding.gain >= minGain && same == profile.findings.end())
                profile.findings.push_back(std::move(finding));
        }
    }
    std::ranges::stable_sort(profile.findings, std::greater(), &ProfileFinding::gain);
    const auto longest = static_cast<std::size_t>(std::ranges::max_element(weights) - weights.begin());
    profile.summary =
        summaryOf(plain.launches.at(longest),
                  utilisationOf(profile.launches.at(longest), plain.launches[longest], plain, gpu), gpu,
                  !profile.findings.empty());
}

} // namespace ks
