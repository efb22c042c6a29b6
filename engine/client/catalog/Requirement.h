// Conditions on a device, such as "fp64, memory>=8GiB".
#pragma once

#include "engine/common/device/Device.h"

#include <string_view>

namespace ks {

/// Fails with Cause::Usage if a condition cannot be understood.
void checkRequirement(std::string_view conditions);

/// The first condition that the device does not meet, and what it has instead; empty if all are met.
/// Fails as checkRequirement() does.
std::string unmetRequirement(const Device& device, std::string_view conditions);

} // namespace ks
