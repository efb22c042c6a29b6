// The calls of CUPTI and of the CUDA driver that capturing uses. A test checks them against the real headers.
#pragma once

#include "engine/backends/cuda/runtime/CudaApi.h"

namespace ks::capture::cuda {

using cu::Address;
using cu::Object;

// Our name, the header's, the value.
// clang-format off
#define KS_INJECTION_CONSTANTS(X) \
    X(DriverDomain, CUPTI_CB_DOMAIN_DRIVER_API, 1) \
    X(ResourceDomain, CUPTI_CB_DOMAIN_RESOURCE, 3) \
    X(ModuleLoaded, CUPTI_CBID_RESOURCE_MODULE_LOADED, 6) \
    X(ModuleUnloading, CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING, 7) \
    X(KernelActivity, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, 10) \
    X(RangeStart, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, 11) \
    X(RangeSize, CU_POINTER_ATTRIBUTE_RANGE_SIZE, 12) \
    X(KernelNode, CU_GRAPH_NODE_TYPE_KERNEL, 0) \
    X(CopyNode, CU_GRAPH_NODE_TYPE_MEMCPY, 1) \
    X(FillNode, CU_GRAPH_NODE_TYPE_MEMSET, 2) \
    X(ChildGraphNode, CU_GRAPH_NODE_TYPE_GRAPH, 4) \
    X(EmptyNode, CU_GRAPH_NODE_TYPE_EMPTY, 5) \
    X(EventWaitNode, CU_GRAPH_NODE_TYPE_WAIT_EVENT, 6) \
    X(EventRecordNode, CU_GRAPH_NODE_TYPE_EVENT_RECORD, 7) \
    X(NonBlocking, CU_STREAM_NON_BLOCKING, 1) \
    X(ArrayResource, CU_RESOURCE_TYPE_ARRAY, 0) \
    X(PitchedResource, CU_RESOURCE_TYPE_PITCH2D, 3) \
    X(DeviceMemory, CU_MEMORYTYPE_DEVICE, 2)

// What a call is to us, its name, and CUPTI's number for it.
#define KS_WATCHED_CALLS(X) \
    X(Launch, cuLaunchKernel, 307) \
    X(Launch, cuLaunchKernel_ptsz, 442) \
    X(LaunchCooperative, cuLaunchCooperativeKernel, 477) \
    X(LaunchCooperative, cuLaunchCooperativeKernel_ptsz, 478) \
    X(LaunchConfigured, cuLaunchKernelEx, 652) \
    X(LaunchConfigured, cuLaunchKernelEx_ptsz, 653) \
    X(LoadModule, cuModuleLoad, 18) \
    X(LoadModule, cuModuleLoadData, 19) \
    X(LoadModule, cuModuleLoadDataEx, 20) \
    X(LoadModule, cuModuleLoadFatBinary, 21) \
    X(LoadModule, cuLibraryGetModule, 682) \
    X(GetFunction, cuModuleGetFunction, 23) \
    X(CreateTexture, cuTexObjectCreate, 339) \
    X(CreateSurface, cuSurfObjectCreate, 343) \
    X(BeginCapture, cuStreamBeginCapture, 495) \
    X(BeginCapture, cuStreamBeginCapture_ptsz, 496) \
    X(BeginCapture, cuStreamBeginCapture_v2, 539) \
    X(BeginCapture, cuStreamBeginCapture_v2_ptsz, 540) \
    X(BeginCapture, cuStreamBeginCaptureToGraph, 720) \
    X(BeginCapture, cuStreamBeginCaptureToGraph_ptsz, 721) \
    X(EndCapture, cuStreamEndCapture, 497) \
    X(EndCapture, cuStreamEndCapture_ptsz, 498) \
    X(Instantiate, cuGraphInstantiate, 513) \
    X(Instantiate, cuGraphInstantiate_v2, 578) \
    X(Instantiate, cuGraphInstantiateWithFlags, 643) \
    X(Instantiate, cuGraphInstantiateWithParams, 656) \
    X(Instantiate, cuGraphInstantiateWithParams_ptsz, 657) \
    X(UpdateGraph, cuGraphExecUpdate, 561) \
    X(UpdateGraph, cuGraphExecUpdate_v2, 696) \
    X(ChangeNode, cuGraphExecKernelNodeSetParams, 538) \
    X(ChangeNode, cuGraphExecKernelNodeSetParams_v2, 692) \
    X(ChangeNode, cuGraphExecMemcpyNodeSetParams, 562) \
    X(ChangeNode, cuGraphExecMemsetNodeSetParams, 563) \
    X(ChangeNode, cuGraphExecChildGraphNodeSetParams, 586) \
    X(ChangeNode, cuGraphExecNodeSetParams, 714) \
    X(ChangeNode, cuGraphNodeSetEnabled, 650) \
    X(DestroyGraph, cuGraphExecDestroy, 516) \
    X(LaunchGraph, cuGraphLaunch, 514) \
    X(LaunchGraph, cuGraphLaunch_ptsz, 515)
// clang-format on

#define KS_DECLARE(name, original, value) inline constexpr int name = value;
KS_INJECTION_CONSTANTS(KS_DECLARE)
#undef KS_DECLARE

struct CallData {
    int isExit;
    const char* function;
    const void* parameters; ///< A struct of the call's parameters.
    const int* result;
    const char* symbol;
    Object context;
    std::uint32_t contextId;
    std::uint64_t* own;
    std::uint32_t correlation;
};

struct ModuleData {
    std::uint32_t id;
    std::size_t size;
    const char* cubin;
};

struct ResourceData {
    Object context, stream;
    const ModuleData* module;
};

/// The start that all versions of CUPTI's kernel record have in common.
struct KernelRecord {
    int kind;
    std::uint32_t configuration[3];
    std::uint64_t start, end, completed;
    std::uint32_t device, context, stream;
    std::uint32_t sizes[10];
    std::uint32_t correlation;
    std::int64_t grid;
    const char* symbol;
};

/// Of cuLaunchKernel; those of cuLaunchCooperativeKernel end before `extra`.
struct LaunchParameters {
    Object function;
    unsigned grid[3], block[3], sharedBytes;
    Object stream;
    void **arguments, **extra;
};

struct ConfiguredLaunchParameters {
    const cu::LaunchConfig* config;
    Object function;
    void **arguments, **extra;
};

struct KernelNodeParameters {
    Object function;
    unsigned grid[3], block[3], sharedBytes;
    void **arguments, **extra;
    Object kernel, context;
};

struct FillNodeParameters {
    Address to;
    std::size_t pitch;
    unsigned value, elementSize;
    std::size_t width, height;
};

struct Resource {
    int type;
    Address target; ///< An array, or pitched memory that the next members describe.
    int format;
    unsigned channels;
    std::size_t width, height, pitch;
    int reserved[22];
    unsigned flags;
};

using Callback = void (*)(void*, int, std::uint32_t, const void*);
using BufferRequest = void (*)(std::uint8_t**, std::size_t*, std::size_t*);
using BufferReturn = void (*)(Object, std::uint32_t, std::uint8_t*, std::size_t, std::size_t);

// Our name, the library's symbol, the parameters.
// clang-format off
#define KS_INJECTION_CUPTI_CALLS(X) \
    X(subscribe, cuptiSubscribe, (Object*, Callback, void*)) \
    X(enableCallback, cuptiEnableCallback, (std::uint32_t, Object, int, std::uint32_t)) \
    X(registerBuffers, cuptiActivityRegisterCallbacks, (BufferRequest, BufferReturn)) \
    X(enableActivity, cuptiActivityEnable, (int)) \
    X(nextRecord, cuptiActivityGetNextRecord, (std::uint8_t*, std::size_t, KernelRecord**)) \
    X(flush, cuptiActivityFlushAll, (std::uint32_t)) \
    X(flushPeriod, cuptiActivityFlushPeriod, (std::uint32_t)) \
    X(streamId, cuptiGetStreamIdEx, (Object, Object, std::uint8_t, std::uint32_t*)) \
    X(resultText, cuptiGetResultString, (int, const char**))

#define KS_INJECTION_DRIVER_CALLS(X) \
    X(contextDevice, cuCtxGetDevice, (int*)) \
    X(functionModule, cuFuncGetModule, (Object*, Object)) \
    X(loadFunction, cuFuncLoad, (Object)) \
    X(kernelFunction, cuKernelGetFunction, (Object*, Object)) \
    X(addressRange, cuMemGetAddressRange_v2, (Address*, std::size_t*, Address)) \
    X(pointerAttribute, cuPointerGetAttribute, (void*, int, Address)) \
    X(copyNow, cuMemcpy, (Address, Address, std::size_t)) \
    X(isCapturing, cuStreamIsCapturing, (Object, int*)) \
    X(textureResource, cuTexObjectGetResourceDesc, (Resource*, Address)) \
    X(textureSampling, cuTexObjectGetTextureDesc, (cu::TextureDescriptor*, Address)) \
    X(surfaceResource, cuSurfObjectGetResourceDesc, (Resource*, Address)) \
    X(describeArray, cuArray3DGetDescriptor_v2, (cu::ArrayDescriptor*, Object)) \
    X(cloneGraph, cuGraphClone, (Object*, Object)) \
    X(graphNodes, cuGraphGetNodes, (Object, Object*, std::size_t*)) \
    X(graphEdges, cuGraphGetEdges_v2, (Object, Object*, Object*, void*, std::size_t*)) \
    X(nodeType, cuGraphNodeGetType, (Object, int*)) \
    X(kernelNode, cuGraphKernelNodeGetParams_v2, (Object, KernelNodeParameters*)) \
    X(kernelNodeAttribute, cuGraphKernelNodeGetAttribute, (Object, int, void*)) \
    X(copyNode, cuGraphMemcpyNodeGetParams, (Object, cu::Copy3D*)) \
    X(fillNode, cuGraphMemsetNodeGetParams, (Object, FillNodeParameters*)) \
    X(childGraph, cuGraphChildGraphNodeGetGraph, (Object, Object*)) \
    X(fill8, cuMemsetD2D8_v2, (Address, std::size_t, unsigned char, std::size_t, std::size_t)) \
    X(fill16, cuMemsetD2D16_v2, (Address, std::size_t, unsigned short, std::size_t, std::size_t)) \
    X(fill32, cuMemsetD2D32_v2, (Address, std::size_t, unsigned, std::size_t, std::size_t))
// clang-format on

/// A call that the libraries lack fails with a code that is not 0.
struct InjectionApi : CudaApi {
#define KS_DECLARE(name, symbol, parameters) int(*name) parameters = nullptr;
    KS_INJECTION_CUPTI_CALLS(KS_DECLARE)
    KS_INJECTION_DRIVER_CALLS(KS_DECLARE)
#undef KS_DECLARE
    std::string cuptiError; ///< Why CUPTI could not be loaded.
};

const InjectionApi& api();

/// Fails with "<what> (CUDA_ERROR_…)" unless the code is 0.
void require(int code, const std::string& what);

} // namespace ks::capture::cuda
