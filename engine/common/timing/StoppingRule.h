// Decides when enough samples have been taken, and what is doubtful about them.
#pragma once

#include "engine/common/timing/Timing.h"

#include <string>

namespace ks {

struct StoppingRule {
    double budget = 1;       ///< Seconds.
    double precision = 0.01; ///< Of the median's 95% interval.
    double giveUpAbove = 0;  ///< Nanoseconds: a timing that is surely slower is dropped. 0 for never.
    bool decisive = false;   ///< However slow the kernel is, it gets the samples that a comparison needs.

    /// Ending::Running to go on. `seconds` have been spent on sampling.
    Timing::Ending decide(const Timing& timing, double seconds) const;

    KS_FIELDS(budget, precision, giveUpAbove, decisive)
};

/// Drift, and times near the timer's resolution (in nanoseconds).
std::vector<std::string> doubtsAbout(const Timing& timing, double resolution);

} // namespace ks
