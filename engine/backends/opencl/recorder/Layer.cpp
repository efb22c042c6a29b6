// The entry points by which the OpenCL loader takes this library as a layer.
#include "engine/backends/opencl/recorder/LayerState.h"

#include <CL/cl_layer.h>

#include <cstring>

namespace ks::capture::opencl {

LayerState& layer()
{
    static auto* const state = new LayerState;
    return *state;
}

} // namespace ks::capture::opencl

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cl_int clGetLayerInfo(cl_layer_info name, size_t size, void* value, size_t* sizeReturned)
{
    constexpr cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (name != CL_LAYER_API_VERSION || (value && size < sizeof version))
        return CL_INVALID_VALUE;
    if (value)
        std::memcpy(value, &version, sizeof version);
    if (sizeReturned)
        *sizeReturned = sizeof version;
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* target, cl_uint* entriesReturned,
                   const cl_icd_dispatch** dispatch)
{
    using namespace ks::capture;
    static cl_icd_dispatch table;
    // A second loader in the process would need a second set of hooks.
    if (!Recorder::instance() || table.clFinish)
        return CL_INVALID_OPERATION;
    *entriesReturned = std::min<cl_uint>(entries, sizeof table / sizeof(void*));
    std::memcpy(&table, target, *entriesReturned * sizeof(void*));
    opencl::layer().driver = table;
    opencl::hookPrograms(table);
    opencl::hookObjects(table);
    opencl::hookLaunches(table);
    Recorder::instance()->markAttached(ks::Backend::OpenCl);
    *dispatch = &table;
    return CL_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
