#include "engine/backends/opencl/runtime/OpenClDetails.h"

#include "engine/backends/opencl/runtime/OpenClApi.h"
#include "engine/common/base/Text.h"
#include "engine/common/device/PropertyDecoding.h"

#include <algorithm>

namespace ks {
namespace {

constexpr cl_uint maxFormats = 4096;

ClContext makeContext(cl_device_id device, Call& call)
{
    call.enter({"creating a context"});
    cl_int code = CL_SUCCESS;
    ClContext context(openCl().clCreateContext(nullptr, 1, &device, nullptr, nullptr, &code));
    checkOpenCl(code, "creating a context");
    return context;
}

ClKernel buildTrivialKernel(const ClContext& context, cl_device_id device, Call& call)
{
    call.enter({"building a trivial kernel"});
    const OpenClApi& cl = openCl();
    const char* source = "__kernel void twice(__global int* x) { x[get_global_id(0)] *= 2; }";
    cl_int code = CL_SUCCESS;
    const ClProgram program(cl.clCreateProgramWithSource(context.get(), 1, &source, nullptr, &code));
    checkOpenCl(code, "creating a program");
    if (const cl_int built = cl.clBuildProgram(program.get(), 1, &device, "", nullptr, nullptr)) {
        std::string log(1 << 16, '\0');
        cl.clGetProgramBuildInfo(program.get(), device, CL_PROGRAM_BUILD_LOG, log.size(), log.data(),
                                 nullptr);
        fail(Cause::Driver,
             std::string(trimmed(concat("building a trivial kernel failed: ", openClErrorName(built), ' ',
                                        cleanText(log.substr(0, 300))))));
    }
    ClKernel kernel(cl.clCreateKernel(program.get(), "twice", &code));
    checkOpenCl(code, "creating a kernel");
    return kernel;
}

std::size_t preferredMultiple(const ClContext& context, cl_device_id device, Call& call)
{
    const ClKernel kernel = buildTrivialKernel(context, device, call);
    std::size_t multiple = 0;
    checkOpenCl(openCl().clGetKernelWorkGroupInfo(kernel.get(), device,
                                                  CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE,
                                                  sizeof multiple, &multiple, nullptr),
                "the query");
    return multiple;
}

Json imageFormats(const ClContext& context, cl_mem_object_type type, bool readWrite)
{
    const std::pair<cl_mem_flags, const char*> accesses[] = {{CL_MEM_READ_ONLY, "read"},
                                                             {CL_MEM_WRITE_ONLY, "write"},
                                                             {CL_MEM_KERNEL_READ_AND_WRITE, "read_write"}};
    std::map<std::pair<cl_uint, cl_uint>, std::vector<std::string>> found;
    std::vector<cl_image_format> formats(maxFormats);
    for (const auto& [flags, access] : std::span(accesses, readWrite ? 3 : 2)) {
        cl_uint count = 0;
        const cl_int code = openCl().clGetSupportedImageFormats(context.get(), flags, type, maxFormats,
                                                                formats.data(), &count);
        // Read-write images are optional again in OpenCL 3.0, and drivers without them may refuse the flag.
        if (code != CL_SUCCESS && flags == CL_MEM_KERNEL_READ_AND_WRITE)
            continue;
        checkOpenCl(code, "the query");
        for (const cl_image_format& format : std::span(formats).first(std::min(count, maxFormats)))
            found[{format.image_channel_order, format.image_channel_data_type}].emplace_back(access);
    }
    Json lines = Json::array();
    for (const auto& [format, access] : found)
        lines.push_back(concat(constantName(imageChannelOrders(), format.first), ' ',
                               constantName(imageChannelTypes(), format.second), " (", join(access, ", "),
                               ')'));
    return lines;
}

} // namespace

Device describeOpenClDetails(const DescribeDetails& request, Call& call)
{
    Device details;
    const auto record = [&](std::string_view key, const std::function<Json()>& query) {
        try {
            Json value = query();
            details.properties[key] = std::move(value);
        } catch (const Failure& failure) {
            details.errors[std::string(key)] = failure.error().message;
        }
    };
    cl_device_id device = openClDevice(request.address);
    const ClContext context = makeContext(device, call);
    call.enter({"listing image formats"});
    for (const Property& property : openClDeviceProperties()) {
        if (request.images && property.key.starts_with("CL_MEM_OBJECT_") &&
            request.version >= parseRelease(property.needs))
            record(property.key,
                   [&] { return imageFormats(context, property.id, request.version.major >= 2); });
    }
    if (request.compiler)
        record(multipleKey, [&] { return preferredMultiple(context, device, call); });
    return details;
}

Nothing tryOpenClDevice(const TryDevice& request, Call& call)
{
    const OpenClApi& cl = openCl();
    cl_device_id device = openClDevice(request.address);
    const ClContext context = makeContext(device, call);
    const ClKernel kernel = buildTrivialKernel(context, device, call);

    call.enter({"running a trivial kernel"});
    cl_int code = CL_SUCCESS;
    const ClQueue queue(cl.clCreateCommandQueue(context.get(), device, 0, &code));
    checkOpenCl(code, "creating a queue");
    cl_int value = 21;
    const ClMemory buffer(
        cl.clCreateBuffer(context.get(), CL_MEM_COPY_HOST_PTR, sizeof value, &value, &code));
    checkOpenCl(code, "creating a buffer");
    checkOpenCl(cl.clSetKernelArg(kernel.get(), 0, sizeof(cl_mem), &buffer.get()), "setting an argument");
    const std::size_t items = 1;
    checkOpenCl(cl.clEnqueueNDRangeKernel(queue.get(), kernel.get(), 1, nullptr, &items, nullptr, 0, nullptr,
                                          nullptr),
                "launching a trivial kernel");
    checkOpenCl(cl.clEnqueueReadBuffer(queue.get(), buffer.get(), CL_TRUE, 0, sizeof value, &value, 0,
                                       nullptr, nullptr),
                "reading its result");
    if (value != 42)
        fail(Cause::Driver, concat("a kernel that doubles 21 gave ", value));
    return {};
}

} // namespace ks
