// An OpenCL driver that misbehaves in the way that its file is named: a copy called libcrash-load.so
// crashes while it loads. Its devices answer only a few queries, and cannot make a context.
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include <CL/cl_icd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <string>
#include <string_view>

#include <dlfcn.h>
#include <unistd.h>

struct _cl_platform_id {
    const cl_icd_dispatch* dispatch;
};

struct _cl_device_id {
    const cl_icd_dispatch* dispatch;
};

namespace {

cl_icd_dispatch dispatch;
_cl_platform_id platform{&dispatch};
std::array<_cl_device_id, 64> devices;

std::string ownName()
{
    Dl_info library{};
    dladdr(&dispatch, &library);
    const std::string path = library.dli_fname;
    const std::string file = path.substr(path.rfind('/') + 1);
    return file.substr(3, file.find(".so") - 3);
}

bool is(std::string_view behaviour)
{
    static const std::string name = ownName();
    return name.starts_with(behaviour);
}

void misbehaveAt(const std::string& moment)
{
    if (is("crash-" + moment))
        std::raise(SIGSEGV);
    if (is("hang-" + moment))
        sleep(120);
}

struct Answer {
    std::size_t room;
    void* value;
    std::size_t* size;

    cl_int bytes(const void* data, std::size_t count) const
    {
        if (value && room < count)
            return CL_INVALID_VALUE;
        if (value)
            std::memcpy(value, data, count);
        if (size)
            *size = count;
        return CL_SUCCESS;
    }
    cl_int text(const std::string& words) const { return bytes(words.c_str(), words.size() + 1); }
    cl_int number(auto amount) const { return bytes(&amount, sizeof amount); }
};

cl_int deviceName(const Answer& answer, long index)
{
    if (is("unterminated"))
        return answer.bytes("No endXXXX", 6);
    if (is("latin"))
        return answer.text("Caf\xE9 \xFF\x1b[2J GPU");
    if (is("markup"))
        return answer.text("<img src=x onerror=\"document.title='owned'\"></script><b>|GPU");
    return answer.text("Fake GPU " + std::to_string(index));
}

cl_int deviceInfo(cl_device_id device, cl_device_info name, std::size_t room, void* value, std::size_t* size)
{
    const Answer answer{room, value, size};
    const long index = device - devices.data();
    if (is("errors"))
        return CL_OUT_OF_HOST_MEMORY;
    switch (name) {
    case CL_DEVICE_NAME: return deviceName(answer, index);
    case CL_DEVICE_TYPE: return answer.number(cl_device_type{CL_DEVICE_TYPE_GPU});
    case CL_DEVICE_VERSION: return answer.text(is("future") ? "OpenCL 4.2 fake" : "OpenCL 1.2 fake");
    case CL_DEVICE_EXTENSIONS: return answer.text("cl_khr_device_uuid");
    case CL_DEVICE_UUID_KHR:
        return answer.number(
            std::array<unsigned char, 16>{0xab, 0xcd, 0xef, static_cast<unsigned char>(index + 1)});
    case CL_DEVICE_COMPILER_AVAILABLE: return answer.number(cl_bool{CL_TRUE});
    case CL_DEVICE_MAX_COMPUTE_UNITS:
        return is("sizes") ? answer.bytes("abc", 3) : answer.number(static_cast<cl_uint>(8 + index));
    case CL_DEVICE_GLOBAL_MEM_SIZE: return answer.number(cl_ulong{1} << 30);
    case CL_DEVICE_VENDOR:
        if (is("sizes") && size) {
            *size = std::size_t{1} << 40;
            return CL_SUCCESS;
        }
        return answer.text("Nobody");
    case CL_DEVICE_MAX_CLOCK_FREQUENCY:
        if (index == 0)
            misbehaveAt("query");
        return answer.number(cl_uint{0});
    case CL_DEVICE_SVM_CAPABILITIES: // of OpenCL 2.0, so nobody may ask a 1.2 device
        if (!is("future"))
            std::raise(SIGABRT);
        return answer.number(cl_bitfield{1 | 1 << 20});
    default: return CL_INVALID_VALUE;
    }
}

cl_int deviceIds(cl_platform_id, cl_device_type type, cl_uint room, cl_device_id* found, cl_uint* count)
{
    if (is("no-list"))
        return CL_OUT_OF_RESOURCES;
    if (!(type & CL_DEVICE_TYPE_GPU))
        return CL_DEVICE_NOT_FOUND;
    const cl_uint total = is("many") ? 64 : is("crash-query") ? 2 : 1;
    for (cl_uint k = 0; found && k < std::min(room, total); ++k)
        found[k] = &devices[k];
    if (count)
        *count = total;
    return CL_SUCCESS;
}

cl_context createContext(const cl_context_properties*, cl_uint, const cl_device_id*,
                         void (*)(const char*, const void*, std::size_t, void*), void*, cl_int* code)
{
    misbehaveAt("context");
    *code = CL_DEVICE_NOT_AVAILABLE;
    return nullptr;
}

} // namespace

cl_int clGetPlatformInfo(cl_platform_id, cl_platform_info name, std::size_t room, void* value,
                         std::size_t* size)
{
    const Answer answer{room, value, size};
    switch (name) {
    case CL_PLATFORM_NAME: return answer.text("Fake " + ownName());
    case CL_PLATFORM_VERSION: return answer.text(is("future") ? "OpenCL 4.2 fake" : "OpenCL 1.2 fake");
    case CL_PLATFORM_EXTENSIONS: return answer.text("cl_khr_icd");
    case CL_PLATFORM_ICD_SUFFIX_KHR:
    case CL_PLATFORM_PROFILE:
    case CL_PLATFORM_VENDOR: return answer.text("FAKE");
    default: return CL_INVALID_VALUE;
    }
}

cl_int clIcdGetPlatformIDsKHR(cl_uint room, cl_platform_id* found, cl_uint* count)
{
    if (!dispatch.clGetPlatformInfo) {
        misbehaveAt("load");
        if (is("slow"))
            sleep(1);
        dispatch.clGetPlatformInfo = clGetPlatformInfo;
        dispatch.clGetDeviceIDs = deviceIds;
        dispatch.clGetDeviceInfo = deviceInfo;
        dispatch.clCreateContext = createContext;
        devices.fill({&dispatch});
    }
    if (found && room > 0)
        *found = &platform;
    if (count)
        *count = 1;
    return CL_SUCCESS;
}

void* clGetExtensionFunctionAddress(const char* name)
{
    if (std::string_view(name) == "clIcdGetPlatformIDsKHR")
        return reinterpret_cast<void*>(clIcdGetPlatformIDsKHR);
    return std::string_view(name) == "clGetPlatformInfo" ? reinterpret_cast<void*>(clGetPlatformInfo)
                                                         : nullptr;
}
