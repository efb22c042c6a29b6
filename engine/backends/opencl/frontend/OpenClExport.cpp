// Writes an experiment as a C++ program that calls OpenCL.
#include "engine/backends/opencl/frontend/OpenClExportNames.h"
#include "engine/client/export/HostCode.h"

namespace ks::backends::opencl {
namespace native {

using namespace exporting;

constexpr std::string_view pattern = R"code(@summary@// Build it with: c++ -std=c++17 -O2 @file@ -lOpenCL
#define CL_TARGET_OPENCL_VERSION @version@
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>

@headers@
@loading@// Enqueues the launches, and throws if that fails. The first call builds the program, for that queue's context.
void @function@(cl_command_queue queue@signature@)
{
    const auto checked = [](cl_int error) {
        if (error != CL_SUCCESS)
            throw std::runtime_error("OpenCL error " + std::to_string(error));
    };
    cl_context context;
    checked(clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof context, &context, nullptr));
    static cl_program program = [&] {
        cl_device_id device;
        clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof device, &device, nullptr);
        @program@
        if (clBuildProgram(built, 1, &device, @options@, nullptr, nullptr) == CL_SUCCESS)
            return built;
        std::string log(1 << 20, '\0');
        clGetProgramBuildInfo(built, device, CL_PROGRAM_BUILD_LOG, log.size(), log.data(), nullptr);
        throw std::runtime_error(std::string("the build failed: ") + log.c_str());
    }();
    const auto set = [&](cl_kernel kernel, cl_uint index, const auto& value) {
        checked(clSetKernelArg(kernel, index, sizeof value, &value));
    };
@body@}

// What follows only verifies and times the function.
namespace test {

@checking@
cl_context context;
cl_command_queue queue;

std::string openDevice()
{
    cl_platform_id platforms[16];
    cl_device_id devices[64], chosen = nullptr;
    cl_uint platformCount = 0, count = 0;
    std::pair<int, std::string> best = {-1, ""};
    clGetPlatformIDs(16, platforms, &platformCount);
    for (cl_uint p = 0; p < std::min(platformCount, 16u); ++p) {
        for (cl_uint d = 0; clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, 64, devices, &count) == CL_SUCCESS && d < std::min(count, 64u); ++d) {
            char name[256] = "";
            cl_device_type type = 0;
            clGetDeviceInfo(devices[d], CL_DEVICE_NAME, sizeof name, name, nullptr);
            clGetDeviceInfo(devices[d], CL_DEVICE_TYPE, sizeof type, &type, nullptr);
            if (const int rank = 2 * (name == std::string(@device@)) + (type == CL_DEVICE_TYPE_GPU); rank > best.first) {
                best = {rank, name};
                chosen = devices[d];
            }
        }
    }
    if (!chosen || !(context = clCreateContext(nullptr, 1, &chosen, nullptr, nullptr, nullptr)))
        throw std::runtime_error("there is no OpenCL device");
    queue = clCreateCommandQueue(context, chosen, 0, nullptr);
    return best.second;
}

cl_mem upload(Bytes contents, cl_image_format format = {}, cl_image_desc image = {})
{
    const cl_mem_flags flags = CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR;
    cl_mem memory = image.image_type ? clCreateImage(context, flags, &format, &image, contents.data(), nullptr)
                                     : clCreateBuffer(context, flags, contents.size(), contents.data(), nullptr);
    return memory ? memory : throw std::runtime_error("the device has no room for a buffer");
}

Bytes download(cl_mem memory, size_t size, std::vector<size_t> region = {})
{
    Bytes contents(size);
    const size_t origin[3] = {};
    if (region.empty() ? clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, size, contents.data(), 0, nullptr, nullptr)
                       : clEnqueueReadImage(queue, memory, CL_TRUE, origin, region.data(), 0, 0, contents.data(), 0, nullptr, nullptr))
        throw std::runtime_error("a buffer could not be read");
    return contents;
}

} // namespace test

int main(int argc, char** argv)
try {
    test::findData(argc, argv);
    const std::string device = test::openDevice();
    bool right = true;
    std::vector<double> times;
    while (right && times.size() < 11) {
@uploads@        const auto start = std::chrono::steady_clock::now();
        @function@(test::queue@call@);
        clFinish(test::queue);
        times.push_back(std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count());
@checks@@releases@    }
    std::sort(times.begin(), times.end());
    if (right)
        std::printf("@verdict@: %.1f us for a call, on %s\n", times[times.size() / 2], device.c_str());
    return right ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
}
)code";

std::string setArgument(const exporting::Argument& argument, std::size_t index, const HostCode& code,
                        std::string& after)
{
    const std::string own = concat("argument", index);
    const auto set = [&](const std::string& value) {
        return concat("set(kernel, ", index, ", ", value, ");\n");
    };
    if (const auto* number = std::get_if<NumberArgument>(&argument.value))
        return set(concat(cppType(number->scalar), '(', code.expression(number->value), ')'));
    if (const auto* value = std::get_if<ValueArgument>(&argument.value))
        return code.value(*value, argument.type, own) + set(own);
    if (const auto* local = std::get_if<LocalBytes>(&argument.value))
        return concat("checked(clSetKernelArg(kernel, ", index, ", ", code.expression(local->bytes),
                      ", nullptr));\n");
    if (const auto* sampler = std::get_if<Sampler>(&argument.value))
        return concat("static cl_sampler ", own, " = clCreateSampler(context, ",
                      sampler->normalized ? "CL_TRUE" : "CL_FALSE", ", CL_ADDRESS_", addressingName(*sampler),
                      ", CL_FILTER_", filterName(*sampler), ", nullptr);\n", set(own));
    const auto& use = std::get<BufferArgument>(argument.value);
    if (use.start == 0)
        return set(use.buffer.empty() ? "cl_mem()" : hostName(use.buffer));
    after += concat("clReleaseMemObject(", own, ");\n");
    return concat("const cl_buffer_region region", index, " = {", use.start, ", bytes(", hostName(use.buffer),
                  ") - ", use.start, "};\ncl_mem ", own, " = clCreateSubBuffer(", hostName(use.buffer),
                  ", 0, CL_BUFFER_CREATE_TYPE_REGION, &region", index, ", nullptr);\n", set(own));
}

std::string launchBlock(const exporting::Launch& launch, const HostCode& code)
{
    std::string text = concat("static cl_kernel kernel = clCreateKernel(program, ", quotedText(launch.symbol),
                              ", nullptr);\n"),
                after;
    for (std::size_t k = 0; k < launch.arguments.size(); ++k)
        text += setArgument(launch.arguments[k], k, code, after);
    text += concat("const size_t sizes[][3] = {{", code.list(launch.global, "size_t"), "}, {",
                   code.list(launch.local, "size_t"), '}',
                   launch.offset.empty() ? "" : concat(", {", join(launch.offset, ", "), '}'),
                   "};\nchecked(clEnqueueNDRangeKernel(queue, kernel, ", launch.global.size(), ", ",
                   launch.offset.empty() ? "nullptr" : "sizes[2]",
                   ", sizes[0], sizes[1], 0, nullptr, nullptr));\n");
    return concat("{\n", indented(text + after), "}\n");
}

std::string functionBody(const Plan& plan, const HostCode& code)
{
    std::string launches, before, after;
    for (const exporting::Launch& launch : plan.launches)
        launches += launchBlock(launch, code);
    const std::string looped = code.looped(launches, [&](const Buffer& buffer) {
        const std::string name = hostName(buffer.name), first = "first_" + name;
        const auto copy = [&](const std::string& from, const std::string& to) {
            return concat("checked(clEnqueueCopyBuffer(queue, ", from, ", ", to, ", 0, 0, bytes(", name,
                          "), 0, nullptr, nullptr));\n");
        };
        before += concat("cl_mem ", first, " = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes(", name,
                         "), nullptr, nullptr);\n", copy(name, first));
        after += concat("clReleaseMemObject(", first, ");\n");
        return copy(first, name);
    });
    if (contains(looped, "bytes("))
        before = "const auto bytes = [](cl_mem memory) {\n    size_t size = 0;\n"
                 "    clGetMemObjectInfo(memory, CL_MEM_SIZE, sizeof size, &size, nullptr);\n    return "
                 "size;\n};\n" +
                 before;
    if (contains(looped, "read("))
        before += "const auto read = [&](cl_mem memory, auto value, size_t index) {\n"
                  "    checked(clEnqueueReadBuffer(queue, memory, CL_TRUE, index * sizeof value, sizeof "
                  "value, &value, 0, nullptr, nullptr));\n"
                  "    return value;\n};\n";
    return before + looped + after;
}

std::string programCreation(const Plan& plan)
{
    if (plan.binaryFile.empty())
        return concat("const char* source = ", sourceLiteral(joinedSource(plan.program), Language::Cpp),
                      ";\n        cl_program built = clCreateProgramWithSource(context, 1, &source, nullptr, "
                      "nullptr);");
    return concat("const std::vector<char> binary = test::load(", quotedText(plan.binaryFile),
                  ");\n        const size_t size = binary.size();\n"
                  "        const auto* start = reinterpret_cast<const unsigned char*>(binary.data());\n      "
                  "  cl_program built = ",
                  plan.binaryFile.ends_with(".spv")
                      ? "clCreateProgramWithIL(context, start, size, nullptr);"
                      : "clCreateProgramWithBinary(context, 1, &device, &size, &start, nullptr, nullptr);");
}

std::vector<std::uint64_t> threeSides(const ImageLayout& image)
{
    std::vector<std::uint64_t> sides = image.extent;
    sides.resize(3, 1);
    return sides;
}

std::string write(const Plan& plan)
{
    const HostCode code(plan, Language::Cpp, [](const Buffer& buffer, const std::string& index) {
        return concat("read(", hostName(buffer.name), ", ", cppType(buffer.type.scalar), "(), ", index, ')');
    });
    std::map<std::string, std::string> parts = code.commonParts([](const Buffer& buffer) {
        return concat("test::download(", hostName(buffer.name), ", ", buffer.bytes,
                      buffer.image ? concat(", {", join(threeSides(*buffer.image), ", "), '}') : "", ')');
    });
    std::string signature = ", " + parts["parameters"], call = ", " + parts["values"], uploads, releases;
    for (const Buffer& buffer : plan.buffers) {
        const std::string name = hostName(buffer.name);
        signature +=
            concat(std::ranges::count(code.swappedNames(), name) ? "cl_mem& " : "cl_mem ", name, ", ");
        call += name + ", ";
        uploads +=
            concat("cl_mem ", name, " = test::upload(",
                   buffer.inputFile.empty() ? concat("test::Bytes(", buffer.bytes, ')')
                                            : concat("test::load(", quotedText(buffer.inputFile), ')'));
        if (const std::optional<ImageLayout>& image = buffer.image)
            uploads += concat(", {CL_", channelOrderName(*image), ", CL_", channelTypeName(*image),
                              "}, {CL_MEM_OBJECT_IMAGE", image->extent.size(), "D, ",
                              join(threeSides(*image), ", "), '}');
        uploads += ");\n";
        releases += concat("clReleaseMemObject(", name, ");\n");
    }
    parts["version"] = plan.binaryFile.ends_with(".spv") ? "210" : "120";
    parts["loading"] =
        plan.binaryFile.empty() ? "" : "namespace test { std::vector<char> load(const char* file); }\n\n";
    parts["signature"] = signature.substr(0, signature.size() - 2);
    parts["call"] = call.substr(0, call.size() - 2);
    parts["program"] = programCreation(plan);
    parts["options"] = quotedText(join(otherOptions(plan.program), " "));
    parts["body"] = indented(functionBody(plan, code));
    parts["uploads"] = indented(uploads, 2);
    parts["releases"] = indented(releases, 2);
    parts["checks"] = parts["checks"].empty()
                          ? ""
                          : indented(concat("if (times.size() == 1) {\n", indented(parts["checks"]), '}'), 2);
    return filledIn(pattern, parts);
}

} // namespace native

exporting::Format nativeExport()
{
    return {".cpp", "C++ with OpenCL", native::write};
}

} // namespace ks::backends::opencl
