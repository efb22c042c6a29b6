// Lists the problem sizes of an experiment's sweep, and the configurations that tuning may try for one.
#pragma once

#include "engine/common/device/DeviceAddress.h"
#include "engine/common/plan/Experiment.h"

namespace ks {

inline constexpr std::uint64_t maxProblemSizes = 10'000;
inline constexpr std::uint64_t maxConfigurations = 1'000'000;

/// One entry for each combination of [sweep]; a single empty one if there is no sweep.
std::vector<Configuration> problemSizesOf(const Experiment& experiment);

/// The names of [defines] that have a list, then those of [tune], each with its list.
Value::Table tunablesOf(const Experiment& experiment);

/// With the first value of each name that `chosen` lacks.
Configuration completed(const Experiment& experiment, const Configuration& chosen);

} // namespace ks
