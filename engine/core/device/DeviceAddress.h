// How a worker finds a driver, and a device within it.
#pragma once

#include "engine/core/Fields.h"

#include <string>

namespace ks {

enum class Backend { OpenCl, Cuda };

/// Each driver runs in a process of its own.
struct DriverId {
    enum class Kind { OpenCl, Cuda, Nvrtc, Nvml };

    Kind kind = Kind::OpenCl;
    std::string library; ///< For OpenCL, the ICD's library: the only one that its process sees.

    auto operator<=>(const DriverId&) const = default;
    KS_FIELDS(kind, library)
};

struct DeviceAddress {
    DriverId driver;
    int platform = 0; ///< Among that driver's platforms.
    int device = 0;   ///< Among that platform's devices of CL_DEVICE_TYPE_ALL, or CUDA's ordinal.

    Backend backend() const
    {
        return driver.kind == DriverId::Kind::OpenCl ? Backend::OpenCl : Backend::Cuda;
    }
    auto operator<=>(const DeviceAddress&) const = default;
    KS_FIELDS(driver, platform, device)
};

} // namespace ks
