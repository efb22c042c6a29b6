// What planning a run needs to know of its device. What the device does not report is 0, and limits nothing.
#pragma once

#include "engine/common/device/Device.h"

namespace ks {

struct DeviceLimits {
    Backend backend = defaultBackend;
    std::uint64_t computeUnits = 0, warpSize = 0;
    std::uint64_t maxGroupSize = 0;
    std::vector<std::uint64_t> maxGroupExtent, maxGrid;
    std::uint64_t localMemory = 0; ///< On CUDA, with the opt-in.
    std::uint64_t globalMemory = 0, largestBuffer = 0, cacheSize = 0;
    std::uint64_t computeCapability = 0; ///< 10 × major + minor
    std::uint64_t nativeWidth = 1;       ///< Floats in one of the hardware's vectors.
    bool isCpu = false;
    bool images = true;
    bool sharesHostMemory = false;
    bool doubles = false; ///< It has fp64, and is no simulator: it may fill and verify for us.

    KS_FIELDS(backend, computeUnits, warpSize, maxGroupSize, maxGroupExtent, maxGrid, localMemory,
              globalMemory, largestBuffer, cacheSize, computeCapability, nativeWidth, isCpu, images,
              sharesHostMemory, doubles)
};

DeviceLimits limitsOf(const Device& device);

/// The names by which expressions use the device.
std::map<std::string, std::uint64_t> deviceNames(const DeviceLimits& limits);

} // namespace ks
