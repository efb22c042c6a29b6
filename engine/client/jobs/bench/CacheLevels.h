// Reads the levels of a memory hierarchy, and their sizes, from latency against the size of the set.
#pragma once

#include "engine/client/catalog/BenchResult.h"

namespace ks {

/// A level is a stretch where the curve is flat, and it ends where the curve is halfway to the next.
/// The last is "memory". A curve with no step gives nothing.
std::vector<CacheLevel> findCacheLevels(const std::vector<CurvePoint>& latency);

/// The same levels, with the values of another curve.
std::vector<CacheLevel> levelsOn(const std::vector<CurvePoint>& curve, const std::vector<CacheLevel>& levels);

} // namespace ks
