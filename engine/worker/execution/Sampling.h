// Times executions that have been verified, interleaved, until the stopping rule is met.
#pragma once

#include "engine/worker/execution/Execution.h"

namespace ks {

/// The timings go into each execution's result, and `progress` is called as they sharpen.
void sampleExecutions(const std::vector<Execution*>& executions, const Execute& request, DeviceLease& device,
                      const std::function<void()>& progress);

} // namespace ks
