// How a worker finds a driver, and a device within it.
#pragma once

#include "engine/backends/Backends.h"
#include "engine/common/base/Fields.h"

#include <string>

namespace ks {

/// Each driver runs in a process of its own.
struct DriverId {
    enum class Role {
        Devices,  ///< Lists devices and runs kernels.
        Compiler, ///< Compiles without a device, as NVRTC does.
        Monitor,  ///< Reads a card's sensors, as NVML does.
    };

    Backend backend = defaultBackend;
    std::string library; ///< For OpenCL, the ICD's library: the only one that its process sees.
    Role role = Role::Devices;

    auto operator<=>(const DriverId&) const = default;
    KS_FIELDS(backend, library, role)
};

struct DeviceAddress {
    DriverId driver;
    int platform = 0; ///< Among that driver's platforms.
    int device = 0;   ///< Among that platform's devices of CL_DEVICE_TYPE_ALL, or CUDA's ordinal.

    Backend backend() const { return driver.backend; }
    bool onlyCompiles() const { return driver.role == DriverId::Role::Compiler; }
    auto operator<=>(const DeviceAddress&) const = default;
    KS_FIELDS(driver, platform, device)
};

} // namespace ks
