// CUDA's row of facts.
#include "engine/common/base/Text.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/plan/DeviceLimits.h"

namespace ks::backends::cuda {
namespace {

Release apiVersion(const Json& properties)
{
    return cudaRelease(numberIn(properties, "CUDA_DRIVER_VERSION").value_or(0));
}

std::string driverRelease(const Device& device)
{
    const Release release = apiVersion(device.properties);
    return release ? "CUDA " + releaseText(release) : "";
}

bool supports(const Device& device, std::string_view feature)
{
    return feature == "fp64" || feature == "images" || feature == "subgroups" ||
           (feature == "fp16" && computeCapability(device) >= Release{5, 3});
}

void addLimits(const Device& device, DeviceLimits& limits)
{
    const auto number = [&](std::string_view key) { return numberIn(device.properties, key).value_or(0); };
    limits.warpSize = number("CU_DEVICE_ATTRIBUTE_WARP_SIZE");
    for (const char axis : {'X', 'Y', 'Z'})
        limits.maxGrid.push_back(number(concat("CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_", axis)));
    limits.cacheSize = number("CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE");
}

} // namespace

const BackendFacts& facts()
{
    using enum FileType::Content;
    static const BackendFacts row{
        .backend = Backend::Cuda,
        .key = "cuda",
        .title = "CUDA",
        .driverNames = {"cuda", "nvrtc", "nvml"},
        .fileTypes =
            {{".cu", Source}, {".cuh", Header}, {".ptx", Assembly}, {".cubin", Binary}, {".fatbin", Binary}},
        .experimentSuffix = "-cuda",
        .kernelQualifier = "__global__",
        .sharedMemoryName = "shared",
        .vocabulary =
            {"__constant__ __device__ __forceinline__ __global__ __grid_constant__ __host__ "
             "__launch_bounds__ __restrict__ __shared__ alignas asm auto class "
             "const_cast constexpr decltype namespace nullptr operator private public reinterpret_cast "
             "static_assert static_cast template this typename using",
             "__half __half2 __nv_bfloat16 cudaTextureObject_t dim3",
             "__all_sync __any_sync __ballot_sync __clz __cosf __expf __fdividef __ffs __float2half "
             "__half2float __ldg __logf __popc __shfl_down_sync __shfl_sync __shfl_up_sync "
             "__shfl_xor_sync __sinf __syncthreads __syncwarp __threadfence atomicAdd atomicAnd atomicCAS "
             "atomicExch atomicInc atomicMax atomicMin atomicOr atomicSub blockDim blockIdx "
             "clock64 gridDim make_float2 make_float3 make_float4 make_int2 make_uchar4 tex1D tex2D tex3D "
             "threadIdx warpSize",
             "f"},
        .properties = {cudaProperties(), nvmlProperties()},
        .vendor = 0x10de,
        .isCxx = true,
        .countsBlocks = true,
        .hasCooperativeLaunch = true,
        .hasDynamicSharedMemory = true,
        .hasTensorCores = true,
        .hasPeerCopies = true,
        .apiVersion = apiVersion,
        .driverVersion = driverRelease,
        .hasFeature = supports,
        .whyLacking =
            [](std::string_view feature) {
                return concat("the device has no ",
                              feature == "fp16" ? "half-precision arithmetic" : feature);
            },
        .addLimits = addLimits};
    return row;
}

} // namespace ks::backends::cuda
