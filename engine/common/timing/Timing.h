// The measured time of a launch, and how sure it is. All times are in nanoseconds.
#pragma once

#include "engine/common/base/Fields.h"

#include <vector>

namespace ks {

struct Timing {
    enum class Ending { Running, Precise, Budget, Once, Dropped, Cancelled };

    std::vector<double> samples; ///< In the order in which they were taken; empty if nothing ran.
    double median = 0;
    double low = 0, high = 0; ///< The 95% interval of the median.
    double minimum = 0;
    double spread = 0; ///< The interquartile range.
    Ending ending = Ending::Running;

    KS_FIELDS(samples, median, low, high, minimum, spread, ending)
};
KS_ENUM(Timing::Ending, Running, Precise, Budget, Once, Dropped, Cancelled)

/// How one timing compares with a baseline.
struct Speedup {
    double ratio = 1;           ///< The baseline's time over this one's: above 1 is faster.
    double low = 1, high = 1;   ///< The 95% interval of the ratio.
    bool measurable = false;    ///< False: "no measurable difference".
    bool tooFewSamples = false; ///< To tell either way.

    KS_FIELDS(ratio, low, high, measurable, tooFewSamples)
};

} // namespace ks
