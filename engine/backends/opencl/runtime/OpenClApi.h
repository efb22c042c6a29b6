// The OpenCL calls that we use, from the ICD loader, which is loaded at run time.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <CL/cl_ext.h>

#include "engine/common/base/Error.h"
#include "engine/common/device/DeviceAddress.h"
#include "engine/driver/Handle.h"

#include <string_view>
#include <vector>

// clang-format off
#define KS_OPENCL_CALLS(X) \
    X(clGetPlatformIDs) X(clGetPlatformInfo) X(clGetDeviceIDs) X(clGetDeviceInfo) \
    X(clGetExtensionFunctionAddress) X(clGetExtensionFunctionAddressForPlatform) \
    X(clCreateContext) X(clReleaseContext) X(clGetSupportedImageFormats) \
    X(clCreateCommandQueue) X(clReleaseCommandQueue) X(clFlush) X(clFinish) \
    X(clCreateBuffer) X(clCreateSubBuffer) X(clCreateImage) X(clReleaseMemObject) \
    X(clCreateSampler) X(clReleaseSampler) \
    X(clCreateProgramWithSource) X(clCreateProgramWithBinary) X(clCreateProgramWithIL) X(clBuildProgram) \
    X(clGetProgramInfo) X(clGetProgramBuildInfo) X(clReleaseProgram) \
    X(clCreateKernel) X(clGetKernelInfo) X(clGetKernelArgInfo) X(clGetKernelWorkGroupInfo) \
    X(clSetKernelArg) X(clReleaseKernel) \
    X(clEnqueueNDRangeKernel) X(clEnqueueReadBuffer) X(clEnqueueWriteBuffer) X(clEnqueueCopyBuffer) \
    X(clEnqueueFillBuffer) X(clEnqueueMapBuffer) X(clEnqueueUnmapMemObject) \
    X(clEnqueueReadImage) X(clEnqueueWriteImage) \
    X(clWaitForEvents) X(clGetEventInfo) X(clGetEventProfilingInfo) X(clReleaseEvent)
// clang-format on

namespace ks {

/// A call that an old loader lacks is null.
struct OpenClApi {
#define KS_DECLARE(call) decltype(&::call) call = nullptr;
    KS_OPENCL_CALLS(KS_DECLARE)
#undef KS_DECLARE
    std::string path; ///< Of the loader.
};

/// Fails with Cause::Driver and the reason if there is no loader. KERNELSCOPE_OPENCL names another.
const OpenClApi& openCl();

std::string openClErrorName(cl_int code); ///< "CL_INVALID_VALUE"
/// Fails with "<doing> failed: CL_…" unless the code is CL_SUCCESS.
void checkOpenCl(cl_int code, std::string_view doing, Cause cause = Cause::Driver);

/// None is no failure.
std::vector<cl_platform_id> openClPlatforms();
std::vector<cl_device_id> openClDevices(cl_platform_id platform);
cl_device_id openClDevice(const DeviceAddress& address);

template <auto Call>
struct OpenClRelease {
    void operator()(auto handle) const { (openCl().*Call)(handle); }
};

using ClContext = Handle<cl_context, OpenClRelease<&OpenClApi::clReleaseContext>>;
using ClQueue = Handle<cl_command_queue, OpenClRelease<&OpenClApi::clReleaseCommandQueue>>;
using ClMemory = Handle<cl_mem, OpenClRelease<&OpenClApi::clReleaseMemObject>>;
using ClSampler = Handle<cl_sampler, OpenClRelease<&OpenClApi::clReleaseSampler>>;
using ClProgram = Handle<cl_program, OpenClRelease<&OpenClApi::clReleaseProgram>>;
using ClKernel = Handle<cl_kernel, OpenClRelease<&OpenClApi::clReleaseKernel>>;
using ClEvent = Handle<cl_event, OpenClRelease<&OpenClApi::clReleaseEvent>>;

} // namespace ks
