// A device together with the machine that it is in.
#pragma once

#include "engine/common/device/Device.h"

#include <memory>

namespace ks {

class Machine;

struct Target {
    std::shared_ptr<Machine> machine;
    Device device;
};

} // namespace ks
