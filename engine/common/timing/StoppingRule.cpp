#include "engine/common/timing/StoppingRule.h"

#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "engine/common/timing/Statistics.h"

#include <cmath>

namespace ks {
namespace {

constexpr std::size_t minSamples = 20, minSlowSamples = 6, maxSamples = 10'000;

} // namespace

Timing::Ending StoppingRule::decide(const Timing& timing, double seconds) const
{
    const std::size_t count = timing.samples.size();
    if (giveUpAbove > 0 && count > 0 && timing.minimum > (count >= 3 ? 1 : 3) * giveUpAbove)
        return Timing::Ending::Dropped;
    const bool spent = seconds >= budget || count >= maxSamples;
    if (count >= (spent ? minSlowSamples : minSamples) && uncertainty(timing) <= precision)
        return Timing::Ending::Precise;
    // A slow kernel may overrun the budget a few times over, for the six samples that an interval needs.
    if (spent && (count >= minSlowSamples || (!decisive && count > 0 && seconds >= 5 * budget)))
        return Timing::Ending::Budget;
    return Timing::Ending::Running;
}

std::vector<std::string> doubtsAbout(const Timing& timing, double resolution)
{
    std::vector<std::string> doubts;
    const std::vector<double>& samples = timing.samples;
    if (!samples.empty() && timing.median < 20 * resolution)
        doubts.push_back(concat("the time is near the timer's resolution of ", durationText(resolution),
                                "; give the kernel more work"));
    if (const auto third = std::ssize(samples) / 3; third >= 6) {
        const Timing early = summarize({samples.begin(), samples.begin() + third});
        const Timing late = summarize({samples.end() - third, samples.end()});
        const double change = late.median / early.median - 1;
        const double gap = std::max(late.low - early.high, early.low - late.high);
        if (std::abs(change) > 0.03 && gap > 2 * std::max(early.spread, late.spread)) {
            doubts.push_back(concat("the time drifted: the last third of the samples is ",
                                    fixedText(100 * std::abs(change), 0), "% ",
                                    change > 0 ? "slower" : "faster", " than the first"));
        }
    }
    return doubts;
}

} // namespace ks
