#include "engine/client/catalog/Features.h"

#include "engine/common/base/Text.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/device/DeviceFacts.h"
#include "engine/common/source/Tokens.h"

namespace ks {

std::vector<Feature> commonFeatures(const Device& device)
{
    const Release capability = computeCapability(device);
    const bool isNative = factsOf(device).hasTensorCores;
    if (isNative ? !capability : !device.properties.contains("CL_DEVICE_EXTENSIONS"))
        return {};
    std::vector<Feature> features = {
        {"fp64", hasFeature(device, "fp64")},
        {"fp16", hasFeature(device, "fp16")},
        {"images", hasFeature(device, "images")},
        {"sub-groups", hasFeature(device, "subgroups")},
        {"64-bit atomics", isNative || hasExtension(device, "cl_khr_int64_base_atomics")},
        {"SPIR-V", contains(textIn(device.properties, "CL_DEVICE_IL_VERSION"), "SPIR-V")}};
    // The GTX 16 cards and their Quadro and MX kin are Turing without them.
    const bool isPlainTuring =
        capability == Release{7, 5} && !contains(device.name, "RTX") && !mentions(device.name, "T4");
    const bool hasTensorCores = capability >= Release{7, 0} && !isPlainTuring;
    if (capability)
        features.push_back(
            {hasTensorCores && !isNative ? "tensor cores through CUDA" : "tensor cores", hasTensorCores});
    else if (hasExtension(device, "cl_intel_subgroup_matrix_multiply_accumulate") ||
             device.type != DeviceType::Gpu)
        features.push_back({"tensor cores", device.type == DeviceType::Gpu});
    return features;
}

} // namespace ks
