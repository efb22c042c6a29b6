// Tries one problem size's configurations on all devices of a tuning, and confirms the best.
#pragma once

#include "engine/client/jobs/tune/Space.h"
#include "engine/client/jobs/tune/Tuning.h"

namespace ks {

/// The winners come first, then the rest by their time. With `seconds` of 0, it tries every configuration.
std::vector<RunResult> searchProblemSize(Tuning& tuning, const Space& space, double seconds);

} // namespace ks
