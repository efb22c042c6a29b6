// The calls of the CUDA driver API that we use. They are declared here so that building needs no toolkit; a
// test checks them against cuda.h where that exists.
#pragma once

#include "engine/common/base/Error.h"
#include "engine/driver/Handle.h"

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace ks {
namespace cu {

using Address = unsigned long long;
using Object = void*; ///< A context, module, function, stream, event or array.

// Our name, the header's, the value.
// clang-format off
#define KS_CUDA_CONSTANTS(X) \
    X(InvalidValue, CUDA_ERROR_INVALID_VALUE, 1) \
    X(OutOfMemory, CUDA_ERROR_OUT_OF_MEMORY, 2) \
    X(NoBinaryForGpu, CUDA_ERROR_NO_BINARY_FOR_GPU, 209) \
    X(UnsupportedPtx, CUDA_ERROR_UNSUPPORTED_PTX_VERSION, 222) \
    X(LaunchTimeout, CUDA_ERROR_LAUNCH_TIMEOUT, 702) \
    X(IllegalAddress, CUDA_ERROR_ILLEGAL_ADDRESS, 700) \
    X(OutOfResources, CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, 701) \
    X(AssertionFailed, CUDA_ERROR_ASSERT, 710) \
    X(InvalidClusterSize, CUDA_ERROR_INVALID_CLUSTER_SIZE, 912) \
    X(WarpSize, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 10) \
    X(Multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16) \
    X(CacheSize, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 38) \
    X(ThreadsPerMultiprocessor, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 39) \
    X(RegistersPerMultiprocessor, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR, 82) \
    X(BlocksPerMultiprocessor, CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR, 106) \
    X(MostThreads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0) \
    X(SharedSize, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 1) \
    X(ConstantSize, CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES, 2) \
    X(LocalSize, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, 3) \
    X(Registers, CU_FUNC_ATTRIBUTE_NUM_REGS, 4) \
    X(MostDynamicShared, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8) \
    X(LargeClusters, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 14) \
    X(LaunchCooperative, CU_LAUNCH_ATTRIBUTE_COOPERATIVE, 2) \
    X(LaunchCluster, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, 4) \
    X(JitErrorLog, CU_JIT_ERROR_LOG_BUFFER, 5) \
    X(JitErrorLogSize, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 6) \
    X(TensorBytes, CU_TENSOR_MAP_DATA_TYPE_UINT8, 0) \
    X(TensorUInt16, CU_TENSOR_MAP_DATA_TYPE_UINT16, 1) \
    X(TensorUInt32, CU_TENSOR_MAP_DATA_TYPE_UINT32, 2) \
    X(TensorInt32, CU_TENSOR_MAP_DATA_TYPE_INT32, 3) \
    X(TensorUInt64, CU_TENSOR_MAP_DATA_TYPE_UINT64, 4) \
    X(TensorInt64, CU_TENSOR_MAP_DATA_TYPE_INT64, 5) \
    X(TensorHalf, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 6) \
    X(TensorFloat, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 7) \
    X(TensorDouble, CU_TENSOR_MAP_DATA_TYPE_FLOAT64, 8) \
    X(TensorBFloat16, CU_TENSOR_MAP_DATA_TYPE_BFLOAT16, 9) \
    X(Swizzle32, CU_TENSOR_MAP_SWIZZLE_32B, 1) \
    X(Swizzle64, CU_TENSOR_MAP_SWIZZLE_64B, 2) \
    X(Swizzle128, CU_TENSOR_MAP_SWIZZLE_128B, 3) \
    X(MappedToDevice, CU_MEMHOSTALLOC_DEVICEMAP, 2) \
    X(HostMemory, CU_MEMORYTYPE_HOST, 1) \
    X(ArrayMemory, CU_MEMORYTYPE_ARRAY, 3) \
    X(ArraySurfaceAccess, CUDA_ARRAY3D_SURFACE_LDST, 2) \
    X(AddressWrap, CU_TR_ADDRESS_MODE_WRAP, 0) \
    X(AddressClamp, CU_TR_ADDRESS_MODE_CLAMP, 1) \
    X(AddressMirror, CU_TR_ADDRESS_MODE_MIRROR, 2) \
    X(AddressBorder, CU_TR_ADDRESS_MODE_BORDER, 3) \
    X(ReadAsInteger, CU_TRSF_READ_AS_INTEGER, 1) \
    X(NormalizedCoordinates, CU_TRSF_NORMALIZED_COORDINATES, 2)
// clang-format on

#define KS_DECLARE(name, original, value) inline constexpr int name = value;
KS_CUDA_CONSTANTS(KS_DECLARE)
#undef KS_DECLARE

struct Uuid {
    unsigned char bytes[16];
};

struct alignas(128) TensorMap {
    std::byte bytes[128];
};

struct LaunchAttribute {
    int id = 0;
    alignas(8) unsigned value[16] = {};
};

struct LaunchConfig {
    unsigned grid[3], block[3];
    unsigned sharedBytes;
    Object stream;
    LaunchAttribute* attributes;
    unsigned attributeCount;
};

struct ArrayDescriptor {
    std::size_t width, height, depth;
    int format;
    unsigned channels, flags;
};

struct CopySide {
    std::size_t x = 0, y = 0, z = 0, level = 0;
    int memoryType = 0;
    const void* host = nullptr;
    Address device = 0;
    Object array = nullptr;
    void* reserved = nullptr;
    std::size_t pitch = 0, height = 0;
};

struct Copy3D {
    CopySide from, to;
    std::size_t widthBytes, height, depth;
};

struct ResourceDescriptor {
    int type = 0; ///< 0 is an array.
    Object array = nullptr;
    int reserved[30] = {};
    unsigned flags = 0;
};

struct TextureDescriptor {
    int address[3] = {};
    int filter = 0;
    unsigned flags = 0;
    int reserved[21] = {};
};

} // namespace cu

// Our name, the library's symbol, the parameters.
// clang-format off
#define KS_CUDA_CALLS(X) \
    X(init, cuInit, (unsigned)) \
    X(driverVersion, cuDriverGetVersion, (int*)) \
    X(errorName, cuGetErrorName, (int, const char**)) \
    X(errorString, cuGetErrorString, (int, const char**)) \
    X(deviceCount, cuDeviceGetCount, (int*)) \
    X(deviceGet, cuDeviceGet, (int*, int)) \
    X(deviceName, cuDeviceGetName, (char*, int, int)) \
    X(deviceUuid, cuDeviceGetUuid_v2, (cu::Uuid*, int)) \
    X(deviceMemory, cuDeviceTotalMem_v2, (std::size_t*, int)) \
    X(deviceAttribute, cuDeviceGetAttribute, (int*, int, int)) \
    X(devicePciBusId, cuDeviceGetPCIBusId, (char*, int, int)) \
    X(canAccessPeer, cuDeviceCanAccessPeer, (int*, int, int)) \
    X(peerAttribute, cuDeviceGetP2PAttribute, (int*, int, int, int)) \
    X(enablePeer, cuCtxEnablePeerAccess, (cu::Object, unsigned)) \
    X(retainContext, cuDevicePrimaryCtxRetain, (cu::Object*, int)) \
    X(releaseContext, cuDevicePrimaryCtxRelease_v2, (int)) \
    X(setContext, cuCtxSetCurrent, (cu::Object)) \
    X(setLimit, cuCtxSetLimit, (int, std::size_t)) \
    X(synchronize, cuCtxSynchronize, ()) \
    X(loadModule, cuModuleLoadDataEx, (cu::Object*, const void*, unsigned, int*, void**)) \
    X(unloadModule, cuModuleUnload, (cu::Object)) \
    X(moduleFunction, cuModuleGetFunction, (cu::Object*, cu::Object, const char*)) \
    X(moduleGlobal, cuModuleGetGlobal_v2, (cu::Address*, std::size_t*, cu::Object, const char*)) \
    X(functionCount, cuModuleGetFunctionCount, (unsigned*, cu::Object)) \
    X(enumerateFunctions, cuModuleEnumerateFunctions, (cu::Object*, unsigned, cu::Object)) \
    X(functionName, cuFuncGetName, (const char**, cu::Object)) \
    X(functionAttribute, cuFuncGetAttribute, (int*, int, cu::Object)) \
    X(setFunctionAttribute, cuFuncSetAttribute, (cu::Object, int, int)) \
    X(parameterInfo, cuFuncGetParamInfo, (cu::Object, std::size_t, std::size_t*, std::size_t*)) \
    X(activeBlocks, cuOccupancyMaxActiveBlocksPerMultiprocessor, (int*, cu::Object, int, std::size_t)) \
    X(bestBlockSize, cuOccupancyMaxPotentialBlockSize, (int*, int*, cu::Object, void*, std::size_t, int)) \
    X(memoryInfo, cuMemGetInfo_v2, (std::size_t*, std::size_t*)) \
    X(allocate, cuMemAlloc_v2, (cu::Address*, std::size_t)) \
    X(free, cuMemFree_v2, (cu::Address)) \
    X(allocateHost, cuMemHostAlloc, (void**, std::size_t, unsigned)) \
    X(freeHost, cuMemFreeHost, (void*)) \
    X(hostAddress, cuMemHostGetDevicePointer_v2, (cu::Address*, void*, unsigned)) \
    X(upload, cuMemcpyHtoD_v2, (cu::Address, const void*, std::size_t)) \
    X(download, cuMemcpyDtoH_v2, (void*, cu::Address, std::size_t)) \
    X(copy, cuMemcpyAsync, (cu::Address, cu::Address, std::size_t, cu::Object)) \
    X(fill, cuMemsetD8Async, (cu::Address, unsigned char, std::size_t, cu::Object)) \
    X(createArray, cuArray3DCreate_v2, (cu::Object*, const cu::ArrayDescriptor*)) \
    X(destroyArray, cuArrayDestroy, (cu::Object)) \
    X(copy3D, cuMemcpy3D_v2, (const cu::Copy3D*)) \
    X(createTexture, cuTexObjectCreate, (cu::Address*, const cu::ResourceDescriptor*, const cu::TextureDescriptor*, const void*)) \
    X(destroyTexture, cuTexObjectDestroy, (cu::Address)) \
    X(createSurface, cuSurfObjectCreate, (cu::Address*, const cu::ResourceDescriptor*)) \
    X(destroySurface, cuSurfObjectDestroy, (cu::Address)) \
    X(createEvent, cuEventCreate, (cu::Object*, unsigned)) \
    X(destroyEvent, cuEventDestroy_v2, (cu::Object)) \
    X(recordEvent, cuEventRecord, (cu::Object, cu::Object)) \
    X(elapsedTime, cuEventElapsedTime, (float*, cu::Object, cu::Object)) \
    X(encodeTensorMap, cuTensorMapEncodeTiled, (cu::TensorMap*, int, unsigned, void*, const std::uint64_t*, const std::uint64_t*, const unsigned*, const unsigned*, int, int, int, int)) \
    X(createStream, cuStreamCreate, (cu::Object*, unsigned)) \
    X(destroyStream, cuStreamDestroy_v2, (cu::Object)) \
    X(beginCapture, cuStreamBeginCapture_v2, (cu::Object, int)) \
    X(endCapture, cuStreamEndCapture, (cu::Object, cu::Object*)) \
    X(destroyGraph, cuGraphDestroy, (cu::Object)) \
    X(instantiateGraph, cuGraphInstantiateWithFlags, (cu::Object*, cu::Object, unsigned long long)) \
    X(destroyGraphInstance, cuGraphExecDestroy, (cu::Object)) \
    X(launchGraph, cuGraphLaunch, (cu::Object, cu::Object)) \
    X(launch, cuLaunchKernel, (cu::Object, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, cu::Object, void**, void**)) \
    X(launchCooperative, cuLaunchCooperativeKernel, (cu::Object, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, cu::Object, void**)) \
    X(launchConfigured, cuLaunchKernelEx, (const cu::LaunchConfig*, cu::Object, void**, void**))
// clang-format on

/// Each call gives a CUresult. One that an old driver lacks is null.
struct CudaApi {
#define KS_DECLARE(name, symbol, parameters) int(*name) parameters = nullptr;
    KS_CUDA_CALLS(KS_DECLARE)
#undef KS_DECLARE
    std::string path;
};

/// Loads the driver and calls cuInit, or fails with Cause::Driver and the reason.
/// KERNELSCOPE_CUDA names another library than libcuda.so.1.
const CudaApi& cuda();

std::string describeCudaError(int code); ///< "out of memory (CUDA_ERROR_OUT_OF_MEMORY)"
/// Fails with "<doing> failed: …" unless the code is 0.
void checkCuda(int code, std::string_view doing, Cause cause = Cause::Driver);

template <auto Call>
struct CudaRelease {
    void operator()(auto handle) const { (cuda().*Call)(handle); }
};

using CuModule = Handle<cu::Object, CudaRelease<&CudaApi::unloadModule>>;
using CuMemory = Handle<cu::Address, CudaRelease<&CudaApi::free>>;
using CuHostMemory = Handle<void*, CudaRelease<&CudaApi::freeHost>>;
using CuArray = Handle<cu::Object, CudaRelease<&CudaApi::destroyArray>>;
using CuTexture = Handle<cu::Address, CudaRelease<&CudaApi::destroyTexture>>;
using CuSurface = Handle<cu::Address, CudaRelease<&CudaApi::destroySurface>>;
using CuStream = Handle<cu::Object, CudaRelease<&CudaApi::destroyStream>>;
using CuGraph = Handle<cu::Object, CudaRelease<&CudaApi::destroyGraph>>;
using CuGraphInstance = Handle<cu::Object, CudaRelease<&CudaApi::destroyGraphInstance>>;
using CuEvent = Handle<cu::Object, CudaRelease<&CudaApi::destroyEvent>>;

} // namespace ks
