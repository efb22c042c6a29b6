// OpenCL's row of facts.
#include "engine/common/base/Text.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/plan/DeviceLimits.h"

#include <algorithm>
#include <bit>

namespace ks::backends::opencl {
namespace {

Release apiVersion(const Json& properties)
{
    const Release device = parseRelease(textIn(properties, "CL_DEVICE_VERSION"));
    return device ? device : parseRelease(textIn(properties, "CL_PLATFORM_VERSION"));
}

bool supports(const Device& device, std::string_view feature)
{
    const auto has = [&](std::string_view extension) { return hasExtension(device, extension); };
    if (feature == "fp64")
        return has("cl_khr_fp64") || has("__opencl_c_fp64") || has("cl_amd_fp64");
    if (feature == "images")
        return numberIn(device.properties, "CL_DEVICE_IMAGE_SUPPORT").value_or(0) != 0;
    if (feature == "svm")
        return listHas(device.properties, "CL_DEVICE_SVM_CAPABILITIES", "CL_DEVICE_SVM_COARSE_GRAIN_BUFFER");
    if (feature == "subgroups")
        return numberIn(device.properties, "CL_DEVICE_MAX_NUM_SUB_GROUPS").value_or(0) != 0 ||
               has("cl_khr_subgroups") || has("cl_intel_subgroups");
    return has(feature == "fp16" ? "cl_khr_fp16" : feature);
}

void addLimits(const Device& device, DeviceLimits& limits)
{
    const auto number = [&](std::string_view key) { return numberIn(device.properties, key).value_or(0); };
    limits.warpSize = std::max({number("CL_DEVICE_WARP_SIZE_NV"), number("CL_DEVICE_WAVEFRONT_WIDTH_AMD"),
                                number("CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE"), std::uint64_t(1)});
    // NVIDIA reports a quarter of the memory as the largest buffer, and grants more.
    limits.largestBuffer = limits.computeCapability ? 0 : number("CL_DEVICE_MAX_MEM_ALLOC_SIZE");
    limits.cacheSize = number("CL_DEVICE_GLOBAL_MEM_CACHE_SIZE");
    limits.nativeWidth =
        std::bit_floor(std::clamp<std::uint64_t>(number("CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT"), 1, 16));
    limits.images = device.properties.value("CL_DEVICE_IMAGE_SUPPORT", Json(true)) != Json(false);
}

} // namespace

const BackendFacts& facts()
{
    using enum FileType::Content;
    static const BackendFacts row{
        .backend = Backend::OpenCl,
        .key = "opencl",
        .title = "OpenCL",
        .driverNames = {"opencl"},
        .fileTypes = {{".cl", Source}, {".spv", Binary}, {".clbin", Binary}},
        .kernelQualifier = "__kernel",
        .sharedMemoryName = "local",
        .vocabulary =
            {"__attribute__ __constant __global __kernel __local __private __read_only __write_only "
             "constant global kernel local private read_only "
             "read_write reqd_work_group_size restrict write_only",
             "event_t image1d_t image2d_t image3d_t sampler_t",
             "CLK_ADDRESS_CLAMP_TO_EDGE CLK_FILTER_LINEAR CLK_FILTER_NEAREST CLK_GLOBAL_MEM_FENCE "
             "CLK_LOCAL_MEM_FENCE CLK_NORMALIZED_COORDS_FALSE FLT_MAX INFINITY M_PI_F all any as_float "
             "as_int "
             "as_uint async_work_group_copy atomic_add atomic_cmpxchg atomic_dec atomic_inc atomic_max "
             "atomic_min atomic_or atomic_sub atomic_xchg barrier clamp clz convert_float convert_float4 "
             "convert_int convert_uchar4 convert_uchar4_sat cross distance dot get_global_id "
             "get_global_offset "
             "get_global_size get_group_id get_image_height get_image_width get_local_id "
             "get_local_size get_num_groups get_sub_group_id get_work_dim isinf isnan length mad mad24 "
             "mem_fence mix native_cos native_exp native_log native_sin native_sqrt normalize popcount "
             "read_imagef read_imagei read_imageui select smoothstep step sub_group_reduce_add vload4 "
             "vload_half vstore4 vstore_half wait_group_events work_group_reduce_add write_imagef "
             "write_imageui"},
        .properties = {openClPlatformProperties(), openClDeviceProperties()},
        .hasGlobalOffset = true,
        .padsVectorsOfThree = true,
        .apiVersion = apiVersion,
        .driverVersion = [](const Device& device) { return textIn(device.properties, "CL_DRIVER_VERSION"); },
        .hasFeature = supports,
        .whyLacking = [](std::string_view feature) { return concat("the driver lacks cl_khr_", feature); },
        .addLimits = addLimits};
    return row;
}

} // namespace ks::backends::opencl
