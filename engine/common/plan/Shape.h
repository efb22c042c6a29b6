// Works out a launch's sizes, and says in words why a device would refuse them.
#pragma once

#include "engine/common/expression/Scope.h"
#include "engine/common/plan/DeviceLimits.h"
#include "engine/common/plan/Experiment.h"
#include "engine/common/plan/Step.h"
#include "engine/common/source/Kernel.h"

namespace ks {

/// With no local size, it chooses one that divides the global size, so that no work-item is added that the
/// kernel may not expect. Fails with Cause::Usage.
LaunchShape resolveShape(const LaunchSpec& spec, const Scope& scope, const KernelResources& kernel,
                         const DeviceLimits& limits);

/// Saturates instead of overflowing.
std::uint64_t product(const std::vector<std::uint64_t>& sizes);
std::string shapeText(const std::vector<std::uint64_t>& sizes); ///< "16×16"

} // namespace ks
