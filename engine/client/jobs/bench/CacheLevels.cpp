#include "engine/client/jobs/bench/CacheLevels.h"

#include "engine/common/base/Text.h"
#include "engine/common/timing/Statistics.h"

#include <algorithm>
#include <utility>

namespace ks {
namespace {

/// A flat stretch has this many points within this factor. A step that is smaller than the previous one does
/// not start a new level: TLB misses and the far half of a split cache make such steps.
constexpr std::size_t minPoints = 3;
constexpr double flatness = 1.25, minStep = 2;

} // namespace

std::vector<CacheLevel> findCacheLevels(const std::vector<CurvePoint>& latency)
{
    // Noise only adds time, and a larger set is never quicker.
    std::vector<double> floor(latency.size());
    for (std::size_t k = floor.size(); k-- > 0;)
        floor[k] = k + 1 < floor.size() ? std::min(latency[k].value, floor[k + 1]) : latency[k].value;

    std::vector<double> plateaus;
    for (auto first = floor.begin(); first != floor.end();) {
        const auto end = std::upper_bound(first, floor.end(), *first * flatness);
        const std::vector<double> stretch(first, end);
        const bool flat = stretch.size() >= minPoints || end == floor.end();
        if (flat && (plateaus.empty() || median(stretch) >= minStep * plateaus.back()))
            plateaus.push_back(median(stretch));
        first = flat ? end : first + 1;
    }
    if (plateaus.size() < 2)
        return {};

    std::vector<CacheLevel> levels;
    plateaus.back() = floor.back();
    auto first = floor.begin();
    for (std::size_t k = 0; k + 1 < plateaus.size(); ++k) {
        const auto beyond = std::ranges::upper_bound(floor, (plateaus[k] + plateaus[k + 1]) / 2);
        const auto last = static_cast<std::size_t>(beyond - floor.begin()) - 1;
        levels.push_back(
            {concat('L', k + 1), latency[last].bytes, median({std::exchange(first, beyond), beyond})});
    }
    levels.push_back({"memory", 0, plateaus.back()});
    return levels;
}

std::vector<CacheLevel> levelsOn(const std::vector<CurvePoint>& curve, const std::vector<CacheLevel>& levels)
{
    std::vector<CacheLevel> found;
    std::uint64_t below = 0;
    for (const CacheLevel& level : levels) {
        std::vector<double> values;
        for (const CurvePoint& point : curve) {
            if (level.bytes == 0 ? &point == &curve.back()
                                 : point.bytes > below && point.bytes <= level.bytes)
                values.push_back(point.value);
        }
        if (!values.empty())
            found.push_back({level.name, level.bytes, median(values)});
        below = level.bytes;
    }
    return found;
}

} // namespace ks
