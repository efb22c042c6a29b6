#include "engine/common/timing/Statistics.h"

#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"

#include <algorithm>
#include <cmath>

namespace ks {
namespace {

constexpr double z95 = 1.96;
constexpr double minEffect = 0.01, maxNoiseAllowance = 0.6;
constexpr std::size_t minToCompare = 6; // below that, not even the whole range is a 95% interval

/// Consecutive samples are correlated, because they share clocks and background load. The more often they lie
/// on the same side of the median, the smaller the effective sample size.
double independentCount(const std::vector<double>& samples, double middle)
{
    const auto side = [&](double sample) { return double(sample > middle) - double(sample < middle); };
    const auto count = static_cast<double>(samples.size());
    double agreement = 0;
    for (std::size_t k = 1; k < samples.size(); ++k)
        agreement += side(samples[k - 1]) * side(samples[k]);
    const double correlation = std::clamp(agreement / count, 0.0, 0.95);
    return count * (1 - correlation) / (1 + correlation);
}

double relativeSpread(const Timing& timing)
{
    return timing.median > 0 ? timing.spread / timing.median : 0;
}

/// Interpolates between the two nearest of the sorted values.
double quantile(const std::vector<double>& sorted, double fraction)
{
    if (sorted.empty())
        return 0;
    const double position = std::clamp(fraction, 0.0, 1.0) * static_cast<double>(sorted.size() - 1);
    const auto below = static_cast<std::size_t>(position);
    return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)],
                     position - std::floor(position));
}

} // namespace

double median(std::vector<double> values)
{
    std::ranges::sort(values);
    return quantile(values, 0.5);
}

Timing summarize(std::vector<double> samples, Timing::Ending ending)
{
    Timing timing{.samples = samples, .ending = ending};
    if (samples.empty())
        return timing;
    std::ranges::sort(samples);
    timing.median = quantile(samples, 0.5);
    timing.minimum = samples.front();
    timing.spread = quantile(samples, 0.75) - quantile(samples, 0.25);
    // The number of samples below the true median is binomial, whatever their distribution.
    const auto count = static_cast<double>(samples.size());
    const double reach = z95 / 2 / std::sqrt(independentCount(timing.samples, timing.median));
    const auto rank = static_cast<std::size_t>(std::max(count * (0.5 - reach) - 0.5, 0.0));
    // The timer's resolution limits the precision to half a step, however many samples agree.
    double step = 0;
    for (std::size_t k = 1; k < samples.size(); ++k) {
        if (const double gap = samples[k] - samples[k - 1];
            gap > 1e-4 * timing.median && (step == 0 || gap < step))
            step = gap;
    }
    timing.low = std::max(std::min(samples[rank], timing.median - step / 2), samples.front());
    timing.high =
        std::min(std::max(samples[samples.size() - 1 - rank], timing.median + step / 2), samples.back());
    return timing;
}

double uncertainty(const Timing& timing)
{
    return timing.median > 0
               ? std::max(timing.high - timing.median, timing.median - timing.low) / timing.median
               : 0;
}

double effectNeeded(const Timing& baseline, const Timing& timing)
{
    // Results from separate runs differ by more than their intervals show, especially on a noisy device.
    return std::clamp(3 * std::max(relativeSpread(baseline), relativeSpread(timing)), minEffect,
                      maxNoiseAllowance);
}

std::string whyNotMeasurable(const Timing& baseline, const Timing& timing, bool interleaved)
{
    const Speedup speedup = compareTimings(baseline, timing, interleaved);
    if (speedup.measurable || speedup.tooFewSamples)
        return {};
    const std::string ratio = concat("the ratio lies between ", significantText(speedup.low), " and ",
                                     significantText(speedup.high));
    const double needed = interleaved ? minEffect : effectNeeded(baseline, timing);
    if (needed == minEffect || (speedup.low < 1 && speedup.high > 1))
        return concat(ratio, ", so the times may be within ", fixedText(100 * minEffect, 0),
                      "% of each other");
    return concat(ratio, ", but the samples scatter so much that separate runs must differ by ",
                  fixedText(100 * needed, 0), "%; an interleaved comparison can tell");
}

Speedup compareTimings(const Timing& baseline, const Timing& timing, bool interleaved)
{
    if (!(baseline.low > 0 && timing.low > 0))
        return {.tooFewSamples = true};
    const std::size_t count = std::min(baseline.samples.size(), timing.samples.size());
    Speedup speedup{baseline.median / timing.median, baseline.low / timing.high, baseline.high / timing.low};
    double effect = effectNeeded(baseline, timing);
    if (interleaved && count > 0) {
        std::vector<double> ratios;
        for (std::size_t k = 0; k < count; ++k)
            ratios.push_back(baseline.samples[k] / timing.samples[k]);
        const Timing paired = summarize(std::move(ratios));
        speedup = {paired.median, paired.low, paired.high};
        effect = minEffect;
    }
    // A result that was read without its samples has only its interval to go by.
    const auto isShort = [](const Timing& of) {
        return !of.samples.empty() && of.samples.size() < minToCompare;
    };
    speedup.tooFewSamples = isShort(baseline) || isShort(timing);
    speedup.measurable =
        !speedup.tooFewSamples && (speedup.low > 1 + effect || speedup.high < 1 / (1 + effect));
    return speedup;
}

std::string describe(const Timing& timing)
{
    if (timing.samples.size() < 2)
        return durationText(timing.median);
    const double percent = 100 * uncertainty(timing);
    return concat(durationText(timing.median), " ± ",
                  fixedText(percent, percent < 0.1  ? 2
                                     : percent < 10 ? 1
                                                    : 0),
                  '%');
}

std::string describe(const Speedup& speedup)
{
    const double factor = std::max(speedup.ratio, 1 / speedup.ratio);
    const std::string seems =
        concat("; seems ", significantText(factor), speedup.ratio > 1 ? "× faster" : "× slower");
    if (speedup.tooFewSamples)
        return "too few samples to tell" + (factor == 1 ? "" : seems);
    if (!speedup.measurable)
        return factor > 1 + maxNoiseAllowance ? "too noisy to tell" + seems : "no measurable difference";
    const auto text = [](double ratio) { return significantText(ratio); };
    if (speedup.ratio > 1)
        return concat(text(speedup.ratio), "× faster (", text(speedup.low), "–", text(speedup.high), ")");
    return concat(text(1 / speedup.ratio), "× slower (", text(1 / speedup.high), "–", text(1 / speedup.low),
                  ")");
}

std::string describe(Timing::Ending ending)
{
    switch (ending) {
    case Timing::Ending::Precise: return "the interval came within its goal";
    case Timing::Ending::Budget: return "the time budget ended";
    case Timing::Ending::Once: return "one execution, not sampled";
    case Timing::Ending::Dropped: return "dropped as clearly slower";
    case Timing::Ending::Cancelled: return "stopped";
    default: return "still sampling";
    }
}

} // namespace ks
