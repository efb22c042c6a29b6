// Finds the devices that a job should run on.
#pragma once

#include "engine/Target.h"
#include "engine/core/device/Selector.h"

#include <stop_token>

namespace ks {

/// Surveys the machines briefly, and applies chooseDevices(): never empty, and one device if there is no
/// selector. Fails with Cause::NoDevice, naming the devices that there are or the unmet condition.
std::vector<Target> findTargets(const std::vector<std::shared_ptr<Machine>>& machines, const DeviceNeed& need,
                                const std::stop_token& stop);

} // namespace ks
