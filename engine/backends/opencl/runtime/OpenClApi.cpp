#include "engine/backends/opencl/runtime/OpenClApi.h"

#include "engine/common/base/Text.h"
#include "engine/common/system/SharedLibrary.h"
#include "engine/driver/Driver.h"

#include <cstdlib>
#include <map>

namespace ks {
namespace {

OpenClApi loadOpenCl()
{
    using Names = std::vector<std::string>;
    const char* chosen = std::getenv("KERNELSCOPE_OPENCL");
    const SharedLibrary library(chosen ? Names{chosen} : Names{"libOpenCL.so.1", "libOpenCL.so"});
    if (!library)
        throw LoadFailure("no OpenCL loader", library.error());
    OpenClApi api;
#define KS_RESOLVE(call) library.resolve(api.call, #call);
    KS_OPENCL_CALLS(KS_RESOLVE)
#undef KS_RESOLVE
    api.path = library.path();
    if (!api.clGetPlatformIDs)
        throw LoadFailure("no OpenCL loader", api.path + " lacks clGetPlatformIDs");
    return api;
}

} // namespace

const OpenClApi& openCl()
{
    static const OpenClApi api = loadOpenCl();
    return api;
}

std::string openClErrorName(cl_int code)
{
#define KS_NAMED(code) {code, #code}
    static const std::map<cl_int, std::string_view> names = {
        KS_NAMED(CL_DEVICE_NOT_FOUND),
        KS_NAMED(CL_DEVICE_NOT_AVAILABLE),
        KS_NAMED(CL_COMPILER_NOT_AVAILABLE),
        KS_NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
        KS_NAMED(CL_OUT_OF_RESOURCES),
        KS_NAMED(CL_OUT_OF_HOST_MEMORY),
        KS_NAMED(CL_PROFILING_INFO_NOT_AVAILABLE),
        KS_NAMED(CL_MEM_COPY_OVERLAP),
        KS_NAMED(CL_IMAGE_FORMAT_MISMATCH),
        KS_NAMED(CL_IMAGE_FORMAT_NOT_SUPPORTED),
        KS_NAMED(CL_BUILD_PROGRAM_FAILURE),
        KS_NAMED(CL_MAP_FAILURE),
        KS_NAMED(CL_MISALIGNED_SUB_BUFFER_OFFSET),
        KS_NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
        KS_NAMED(CL_COMPILE_PROGRAM_FAILURE),
        KS_NAMED(CL_LINKER_NOT_AVAILABLE),
        KS_NAMED(CL_LINK_PROGRAM_FAILURE),
        KS_NAMED(CL_DEVICE_PARTITION_FAILED),
        KS_NAMED(CL_KERNEL_ARG_INFO_NOT_AVAILABLE),
        KS_NAMED(CL_INVALID_VALUE),
        KS_NAMED(CL_INVALID_DEVICE_TYPE),
        KS_NAMED(CL_INVALID_PLATFORM),
        KS_NAMED(CL_INVALID_DEVICE),
        KS_NAMED(CL_INVALID_CONTEXT),
        KS_NAMED(CL_INVALID_QUEUE_PROPERTIES),
        KS_NAMED(CL_INVALID_COMMAND_QUEUE),
        KS_NAMED(CL_INVALID_HOST_PTR),
        KS_NAMED(CL_INVALID_MEM_OBJECT),
        KS_NAMED(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR),
        KS_NAMED(CL_INVALID_IMAGE_SIZE),
        KS_NAMED(CL_INVALID_SAMPLER),
        KS_NAMED(CL_INVALID_BINARY),
        KS_NAMED(CL_INVALID_BUILD_OPTIONS),
        KS_NAMED(CL_INVALID_PROGRAM),
        KS_NAMED(CL_INVALID_PROGRAM_EXECUTABLE),
        KS_NAMED(CL_INVALID_KERNEL_NAME),
        KS_NAMED(CL_INVALID_KERNEL_DEFINITION),
        KS_NAMED(CL_INVALID_KERNEL),
        KS_NAMED(CL_INVALID_ARG_INDEX),
        KS_NAMED(CL_INVALID_ARG_VALUE),
        KS_NAMED(CL_INVALID_ARG_SIZE),
        KS_NAMED(CL_INVALID_KERNEL_ARGS),
        KS_NAMED(CL_INVALID_WORK_DIMENSION),
        KS_NAMED(CL_INVALID_WORK_GROUP_SIZE),
        KS_NAMED(CL_INVALID_WORK_ITEM_SIZE),
        KS_NAMED(CL_INVALID_GLOBAL_OFFSET),
        KS_NAMED(CL_INVALID_EVENT_WAIT_LIST),
        KS_NAMED(CL_INVALID_EVENT),
        KS_NAMED(CL_INVALID_OPERATION),
        KS_NAMED(CL_INVALID_GL_OBJECT),
        KS_NAMED(CL_INVALID_BUFFER_SIZE),
        KS_NAMED(CL_INVALID_MIP_LEVEL),
        KS_NAMED(CL_INVALID_GLOBAL_WORK_SIZE),
        KS_NAMED(CL_INVALID_PROPERTY),
        KS_NAMED(CL_INVALID_IMAGE_DESCRIPTOR),
        KS_NAMED(CL_INVALID_COMPILER_OPTIONS),
        KS_NAMED(CL_INVALID_LINKER_OPTIONS),
        KS_NAMED(CL_INVALID_DEVICE_PARTITION_COUNT),
        KS_NAMED(CL_INVALID_PIPE_SIZE),
        KS_NAMED(CL_INVALID_DEVICE_QUEUE),
        KS_NAMED(CL_INVALID_SPEC_ID),
        KS_NAMED(CL_MAX_SIZE_RESTRICTION_EXCEEDED),
        KS_NAMED(CL_PLATFORM_NOT_FOUND_KHR)};
#undef KS_NAMED
    const auto found = names.find(code);
    return found == names.end() ? concat("error ", code) : std::string(found->second);
}

void checkOpenCl(cl_int code, std::string_view doing, Cause cause)
{
    if (code != CL_SUCCESS)
        fail(cause, concat(doing, " failed: ", openClErrorName(code)));
}

std::vector<cl_platform_id> openClPlatforms()
{
    cl_uint count = 0;
    const cl_int code = openCl().clGetPlatformIDs(0, nullptr, &count);
    if (code == CL_PLATFORM_NOT_FOUND_KHR || (code == CL_SUCCESS && count == 0))
        return {};
    checkOpenCl(code, "listing the platforms");
    std::vector<cl_platform_id> platforms(std::min(count, 256U));
    checkOpenCl(openCl().clGetPlatformIDs(static_cast<cl_uint>(platforms.size()), platforms.data(), nullptr),
                "listing the platforms");
    return platforms;
}

std::vector<cl_device_id> openClDevices(cl_platform_id platform)
{
    cl_uint count = 0;
    const cl_int code = openCl().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
    if (code == CL_DEVICE_NOT_FOUND || (code == CL_SUCCESS && count == 0))
        return {};
    checkOpenCl(code, "listing the devices");
    std::vector<cl_device_id> devices(std::min(count, 1024U));
    checkOpenCl(openCl().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, static_cast<cl_uint>(devices.size()),
                                        devices.data(), nullptr),
                "listing the devices");
    return devices;
}

cl_device_id openClDevice(const DeviceAddress& address)
{
    const auto platform = static_cast<std::size_t>(address.platform),
               device = static_cast<std::size_t>(address.device);
    if (const auto platforms = openClPlatforms(); platform < platforms.size()) {
        if (const auto devices = openClDevices(platforms[platform]); device < devices.size())
            return devices[device];
    }
    fail(Cause::Driver, "the driver no longer lists the device");
}

} // namespace ks
