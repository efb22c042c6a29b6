// Summarises samples of a time, and compares two such summaries.
#pragma once

#include "engine/common/timing/Timing.h"

#include <string>

namespace ks {

double median(std::vector<double> values);

Timing summarize(std::vector<double> samples, Timing::Ending ending = Timing::Ending::Running);
/// From the median to the farther end of its interval, as a fraction of the median.
double uncertainty(const Timing& timing);

/// `interleaved`: the samples alternated, so that each pair was measured under the same conditions.
Speedup compareTimings(const Timing& baseline, const Timing& timing, bool interleaved = false);
/// The share by which results of separate runs must differ.
double effectNeeded(const Timing& baseline, const Timing& timing);
/// Empty unless the answer is "no measurable difference".
std::string whyNotMeasurable(const Timing& baseline, const Timing& timing, bool interleaved);

std::string describe(const Timing& timing);   ///< "41.2 µs ± 0.3%"
std::string describe(const Speedup& speedup); ///< "1.83× faster (1.79–1.87)", "no measurable difference"
std::string describe(Timing::Ending ending);  ///< "the interval came within its goal"

} // namespace ks
