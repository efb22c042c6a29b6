// Finds the devices that a job should run on.
#pragma once

#include "engine/client/catalog/Selector.h"
#include "engine/client/machines/Target.h"

#include <stop_token>

namespace ks {

/// Surveys the machines briefly, and applies chooseDevices(): never empty, and one device if there is no
/// selector. Fails with Cause::NoDevice, naming the devices that there are or the unmet condition.
std::vector<Target> findTargets(const std::vector<std::shared_ptr<Machine>>& machines, const DeviceNeed& need,
                                const std::stop_token& stop);

/// The same; but with other machines and no selector, every device that is identical to the default one.
std::vector<Target> findTargetsToShare(const std::vector<std::shared_ptr<Machine>>& machines,
                                       const DeviceNeed& need, const std::stop_token& stop);

/// The same as findTargets(); but with no selector, each machine's default device. They come sorted by host:
/// what runs on different hosts can be timed in parallel.
std::vector<std::vector<Target>> findTargetsByHost(const std::vector<std::shared_ptr<Machine>>& machines,
                                                   const DeviceNeed& need, const std::stop_token& stop);

/// Whether a time measured on one device is valid for the other.
bool areIdentical(const Device& a, const Device& b);

} // namespace ks
