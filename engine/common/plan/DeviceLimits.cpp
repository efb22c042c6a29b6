#include "engine/common/plan/DeviceLimits.h"

#include "engine/common/device/BackendFacts.h"
#include "engine/common/device/DeviceFacts.h"

namespace ks {

DeviceLimits limitsOf(const Device& device)
{
    const Release capability = computeCapability(device);
    DeviceLimits limits{
        .backend = device.address.backend(),
        .computeUnits = computeUnits(device),
        .maxGroupSize = maxGroupSize(device),
        .maxGroupExtent = maxGroupExtent(device),
        .localMemory = localMemory(device),
        .globalMemory = globalMemory(device),
        .computeCapability = static_cast<std::uint64_t>(10 * capability.major + capability.minor),
        .isCpu = device.type == DeviceType::Cpu || device.type == DeviceType::Simulator,
        .sharesHostMemory = device.type != DeviceType::Gpu || isIntegrated(device),
        .doubles = device.type != DeviceType::Simulator && factsOf(device).hasFeature(device, "fp64")};
    factsOf(device).addLimits(device, limits);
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
