#include "engine/core/run/DeviceLimits.h"

#include "engine/core/Text.h"
#include "engine/core/device/DeviceFacts.h"

#include <algorithm>
#include <bit>

namespace ks {

DeviceLimits limitsOf(const Device& device)
{
    const auto number = [&](std::string_view key) { return numberIn(device.properties, key).value_or(0); };
    const Release capability = computeCapability(device);
    DeviceLimits limits{.backend = device.address.backend(),
                        .computeUnits = computeUnits(device),
                        .maxGroupSize = maxGroupSize(device),
                        .maxGroupExtent = maxGroupExtent(device),
                        .localMemory = localMemory(device),
                        .globalMemory = globalMemory(device),
                        .computeCapability =
                            static_cast<std::uint64_t>(10 * capability.major + capability.minor),
                        .isCpu = device.type == DeviceType::Cpu || device.type == DeviceType::Simulator,
                        .sharesHostMemory = device.type != DeviceType::Gpu || isIntegrated(device)};
    if (limits.backend == Backend::Cuda) {
        limits.warpSize = number("CU_DEVICE_ATTRIBUTE_WARP_SIZE");
        for (const char axis : {'X', 'Y', 'Z'})
            limits.maxGrid.push_back(number(concat("CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_", axis)));
        limits.cacheSize = number("CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE");
    } else {
        limits.warpSize =
            std::max({number("CL_DEVICE_WARP_SIZE_NV"), number("CL_DEVICE_WAVEFRONT_WIDTH_AMD"),
                      number("CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE"), std::uint64_t(1)});
        // NVIDIA reports a quarter of the memory as the largest buffer, and grants more.
        limits.largestBuffer = capability ? 0 : number("CL_DEVICE_MAX_MEM_ALLOC_SIZE");
        limits.cacheSize = number("CL_DEVICE_GLOBAL_MEM_CACHE_SIZE");
        limits.nativeWidth =
            std::bit_floor(std::clamp<std::uint64_t>(number("CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT"), 1, 16));
        limits.images = device.properties.value("CL_DEVICE_IMAGE_SUPPORT", Json(true)) != Json(false);
    }
    return limits;
}

std::map<std::string, std::uint64_t> deviceNames(const DeviceLimits& limits)
{
    return {{"compute_units", limits.computeUnits},
            {"warp_size", limits.warpSize},
            {"max_group_size", limits.maxGroupSize},
            {"local_memory", limits.localMemory},
            {"global_memory", limits.globalMemory},
            {"cache_size", limits.cacheSize},
            {"compute_capability", limits.computeCapability},
            {"native_width", limits.nativeWidth},
            {"is_cpu", limits.isCpu},
            {"largest_buffer", limits.largestBuffer ? limits.largestBuffer : limits.globalMemory}};
}

} // namespace ks
