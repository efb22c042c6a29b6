#include "engine/common/plan/RunResult.h"

#include "engine/common/base/Text.h"

#include <algorithm>
#include <array>

namespace ks {

double timerOverheadOf(const RunResult& result)
{
    double overhead = 0;
    for (const LaunchResult& launch : result.launches)
        overhead += result.overheads.timer.value_or(0) * static_cast<double>(launch.passes);
    return overhead;
}

std::string whyIncomparable(const RunResult& before, const RunResult& after)
{
    if (before.overheads.timer.has_value() != after.overheads.timer.has_value() &&
        std::max(before.overheads.timer, after.overheads.timer) > 0)
        return "one was timed by an earlier method";
    if ((!before.guessed.empty() || !after.guessed.empty()) &&
        !std::ranges::equal(before.buffers, after.buffers, {}, &BufferResult::count, &BufferResult::count))
        return "their guessed sizes differ";
    return {};
}

std::string_view nameOf(RunStatus status)
{
    static constexpr std::array names = {"ok",      "build-error", "mismatch",  "fault",
                                         "timeout", "refused",     "cancelled", "driver-error"};
    return names[std::min(static_cast<std::size_t>(status), names.size() - 1)];
}

RunStatus statusOf(Cause cause)
{
    switch (cause) {
    case Cause::Usage:
    case Cause::NoDevice: return RunStatus::Refused;
    case Cause::Build: return RunStatus::BuildError;
    case Cause::Fault: return RunStatus::Fault;
    case Cause::Timeout: return RunStatus::Timeout;
    case Cause::Cancelled: return RunStatus::Cancelled;
    default: return RunStatus::DriverError;
    }
}

int exitCode(const RunResult& result)
{
    if (result.status == RunStatus::Ok)
        return 0;
    return result.error ? exitCode(result.error->cause) : 1;
}

bool isVerified(const RunResult& result)
{
    const auto hasVerdict = [](const BufferResult& buffer) {
        return buffer.verdict && buffer.verdict->oracle != Oracle::FirstConfiguration;
    };
    return result.status == RunStatus::Ok &&
           (!result.checks.empty() || std::ranges::any_of(result.buffers, hasVerdict));
}

double coverageOf(const RunResult& result)
{
    double checked = 0, all = 0;
    for (const BufferResult& buffer : result.buffers) {
        const Verdict verdict = buffer.verdict.value_or(Verdict());
        checked += static_cast<double>(verdict.checked);
        // Release 0.1.0 stored only that it took a sample.
        all += static_cast<double>(verdict.sampled && verdict.unchecked == 0
                                       ? buffer.count * columnsOf(buffer.type).size()
                                       : verdict.checked + verdict.unchecked);
    }
    return all > 0 ? checked / all : static_cast<double>(!result.checks.empty());
}

std::string describe(const Configuration& config)
{
    std::vector<std::string> parts;
    for (const Setting& setting : config)
        parts.push_back(concat(setting.name, '=',
                               setting.value.text() ? *setting.value.text() : tomlText(setting.value)));
    return join(parts, " ");
}

} // namespace ks
