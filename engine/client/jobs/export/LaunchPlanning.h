// Plans an exported function's launches, so that their sizes follow the function's parameters as they follow
// [args] in the experiment. Tuned values, and the device's numbers, become constants.
#pragma once

#include "engine/client/export/ExportPlan.h"
#include "engine/common/plan/DeviceLimits.h"
#include "engine/common/plan/RunSpec.h"

namespace ks {

/// The plan has its buffers, whose names are in `namesByKey`; this adds its numbers, variables, launches and
/// loop.
void planLaunches(exporting::Plan& plan, const RunSpec& spec, const DeviceLimits& limits,
                  const Sequence& firstPass, const std::map<std::string, std::string>& namesByKey);

} // namespace ks
