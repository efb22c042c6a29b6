// Chooses the awkward values of a size, and puts into words at which of them a kernel is right.
#pragma once

#include "engine/common/plan/RunResult.h"

#include <set>

namespace ks {

/// 1, odd values, and those around multiples of each group size, of the whole launch and of the stated value.
std::set<std::int64_t> awkwardSizes(std::int64_t stated, const std::vector<LaunchResult>& launches);
/// Values that would refute a pattern which the trials so far suggest.
std::set<std::int64_t> confirmingSizes(const std::vector<Trial>& trials);

bool hasFailed(const Trial& trial); ///< It ran, and was wrong or faulted.
/// `verified`: something was expected of the trials.
std::string describePattern(const std::string& name, const std::vector<Trial>& trials, bool verified);

} // namespace ks
