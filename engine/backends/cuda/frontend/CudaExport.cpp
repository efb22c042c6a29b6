// Writes an experiment as a CUDA program.
#include "engine/backends/cuda/frontend/CudaExportSource.h"
#include "engine/client/export/HostCode.h"
#include "engine/common/base/Text.h"

#include <array>

namespace ks::backends::cuda {
namespace native {

using namespace exporting;

constexpr std::string_view pattern = R"code(@summary@// Build it with: nvcc @options@ @file@
#include <cuda_runtime.h>

@headers@
@source@
// Enqueues the launches on the stream, and throws if that fails.
void @function@(@parameters@@buffers@cudaStream_t stream = nullptr)
{
    const auto checked = [](cudaError_t error) {
        if (error != cudaSuccess)
            throw std::runtime_error(cudaGetErrorString(error));
    };
@body@}

// What follows only verifies and times the function.
namespace test {

@checking@
void checked(cudaError_t error)
{
    if (error != cudaSuccess)
        throw std::runtime_error(cudaGetErrorString(error));
}

void* upload(const Bytes& contents)
{
    void* memory = nullptr;
    checked(cudaMalloc(&memory, contents.size()));
    checked(cudaMemcpy(memory, contents.data(), contents.size(), cudaMemcpyHostToDevice));
    return memory;
}

Bytes download(const void* memory, size_t size)
{
    Bytes contents(size);
    checked(cudaMemcpy(contents.data(), memory, size, cudaMemcpyDeviceToHost));
    return contents;
}
@images@
} // namespace test

int main(int argc, char** argv)
try {
    test::findData(argc, argv);
    bool right = true;
    std::vector<double> times;
    while (right && times.size() < 11) {
@uploads@        test::checked(cudaDeviceSynchronize());
        const auto start = std::chrono::steady_clock::now();
        @function@(@values@@names@nullptr);
        test::checked(cudaDeviceSynchronize());
        times.push_back(std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count());
@checks@@releases@    }
    std::sort(times.begin(), times.end());
    if (right)
        std::printf("@verdict@: %.1f us for a call\n", times[times.size() / 2]);
    return right ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
}
)code";

constexpr std::string_view imageHelpers = R"code(
// A texture if it is given a way of sampling, and otherwise a surface.
struct Image {
    cudaArray_t array = nullptr;
    unsigned long long object = 0;
    cudaExtent extent;
    size_t size;

    Image(Bytes contents, cudaChannelFormatDesc format, cudaExtent sides, const cudaTextureDesc* sampling)
        : extent{sides.width, std::max<size_t>(sides.height, 1), std::max<size_t>(sides.depth, 1)}, size(contents.size())
    {
        checked(cudaMalloc3DArray(&array, &format, sides, cudaArraySurfaceLoadStore));
        copy(contents, true);
        cudaResourceDesc resource = {};
        resource.res.array.array = array;
        checked(sampling ? cudaCreateTextureObject(&object, &resource, sampling, nullptr) : cudaCreateSurfaceObject(&object, &resource));
    }

    Bytes copy(Bytes contents, bool toDevice)
    {
        cudaMemcpy3DParms copy = {};
        (toDevice ? copy.dstArray : copy.srcArray) = array;
        (toDevice ? copy.srcPtr : copy.dstPtr) = make_cudaPitchedPtr(contents.data(), size / extent.height / extent.depth, extent.width, extent.height);
        copy.extent = extent;
        copy.kind = cudaMemcpyDefault;
        checked(cudaMemcpy3D(&copy));
        return contents;
    }
};
)code";

std::string addressOf(const ValueArgument::Pointer& pointer)
{
    return concat("uint64_t(", hostName(pointer.buffer), ')',
                  pointer.start ? concat(" + ", pointer.start) : "");
}

std::string pointerType(const Buffer& buffer)
{
    const bool isPlain = buffer.type.form == Type::Form::Scalar &&
                         (!isFloatingPoint(buffer.type.scalar) || sizeOf(buffer.type.scalar) >= 4);
    return concat(isPlain ? cppType(buffer.type.scalar) : "void", '*');
}

/// Gives the address of the argument, and adds the statements that it needs before and after the launch.
std::string argumentAddress(const exporting::Argument& argument, std::size_t index, const HostCode& code,
                            std::string& before, std::string& after)
{
    const std::string own = concat("argument", index);
    if (const auto* number = std::get_if<NumberArgument>(&argument.value)) {
        before += concat(cppType(number->scalar), ' ', own, " = ", code.expression(number->value), ";\n");
    } else if (const auto* value = std::get_if<ValueArgument>(&argument.value)) {
        before += code.value(*value, argument.type, value->indirect ? own + "_table" : own, addressOf);
        if (value->indirect) {
            before += concat("void* ", own, " = nullptr;\nchecked(cudaMalloc(&", own, ", sizeof ", own,
                             "_table));\nchecked(cudaMemcpyAsync(", own, ", ", own, "_table, sizeof ", own,
                             "_table, cudaMemcpyDefault, stream));\n");
            after += concat("cudaFree(", own, ");\n");
        }
    } else if (const auto& use = std::get<BufferArgument>(argument.value);
               use.buffer.empty() || use.start > 0) {
        before += concat("uint64_t ", own, " = ",
                         use.buffer.empty() ? "0" : addressOf({0, use.buffer, use.start}), ";\n");
    } else {
        return '&' + hostName(use.buffer);
    }
    return '&' + own;
}

std::string launchBlock(const Plan& plan, const exporting::Launch& launch, const HostCode& code)
{
    std::string text =
        plan.binaryFile.empty()
            ? concat("const void* kernel = reinterpret_cast<const void*>(::", launch.kernel, ");\n")
            : concat("cudaKernel_t kernel = nullptr;\nchecked(cudaLibraryGetKernel(&kernel, library, ",
                     quotedText(launch.symbol), "));\n");
    std::string after;
    std::vector<std::string> addresses;
    for (const exporting::Argument& argument : launch.arguments)
        addresses.push_back(argumentAddress(argument, addresses.size(), code, text, after));
    text += concat("void* arguments[] = {", addresses.empty() ? "nullptr" : join(addresses, ", "), "};\n");
    const std::string shared = launch.sharedBytes ? code.list({*launch.sharedBytes}, "size_t") : "0";
    if (launch.sharedBytes)
        text += concat("checked(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, ",
                       shared, "));\n");
    const std::string shape =
        concat("dim3(", code.list(launch.groups), "), dim3(", code.list(launch.local), ')');
    if (launch.cluster.empty()) {
        text += concat("checked(cudaLaunch", launch.cooperative ? "Cooperative" : "", "Kernel(kernel, ",
                       shape, ", arguments, ", shared, ", stream));\n");
    } else {
        std::vector<std::uint64_t> cluster = launch.cluster;
        cluster.resize(3, 1);
        text +=
            concat("cudaLaunchAttribute attribute[2] = {{cudaLaunchAttributeClusterDimension}, "
                   "{cudaLaunchAttributeCooperative}};\n"
                   "attribute[0].val.clusterDim = {",
                   join(cluster, ", "), "};\nattribute[1].val.cooperative = ", int(launch.cooperative),
                   ";\nconst cudaLaunchConfig_t config = {", shape, ", ", shared,
                   ", stream, attribute, 2};\nchecked(cudaLaunchKernelExC(&config, kernel, arguments));\n");
    }
    return concat("{\n", indented(text + after), "}\n");
}

std::string variableBlock(const Plan& plan, const exporting::Variable& variable, const HostCode& code)
{
    return concat(
        "{\n",
        indented(concat(
            code.value(variable.value, {}, "contents", addressOf), "void* place = nullptr;\nchecked(",
            plan.binaryFile.empty()
                ? concat("cudaGetSymbolAddress(&place, ::", variable.name, ')')
                : concat("cudaLibraryGetGlobal(&place, nullptr, library, ", quotedText(variable.symbol), ')'),
            ");\nchecked(cudaMemcpyAsync(place, contents, sizeof contents, cudaMemcpyDefault, stream));\n")),
        "}\n");
}

std::string functionBody(const Plan& plan, const HostCode& code)
{
    std::string before, launches, after;
    if (!plan.binaryFile.empty())
        before =
            concat("static cudaLibrary_t library = nullptr;\nif (!library)\n    "
                   "checked(cudaLibraryLoadFromFile(&library, (test::data / ",
                   quotedText(plan.binaryFile), ").c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0));\n");
    for (const exporting::Variable& variable : plan.variables)
        before += variableBlock(plan, variable, code);
    for (const exporting::Launch& launch : plan.launches)
        launches += launchBlock(plan, launch, code);
    const std::string looped = code.looped(launches, [&](const Buffer& buffer) {
        const std::string name = hostName(buffer.name), first = "first_" + name;
        const auto copy = [&](const std::string& to, const std::string& from) {
            return concat("checked(cudaMemcpyAsync(", to, ", ", from, ", ", buffer.bytes,
                          ", cudaMemcpyDefault, stream));\n");
        };
        before += concat("void* ", first, " = nullptr;\nchecked(cudaMalloc(&", first, ", ", buffer.bytes,
                         "));\n", copy(first, name));
        after += concat("cudaFree(", first, ");\n");
        return copy(name, first);
    });
    if (contains(looped, "read("))
        before += "const auto read = [&](const void* memory, auto value, size_t index) {\n"
                  "    checked(cudaMemcpyAsync(&value, static_cast<const char*>(memory) + index * sizeof "
                  "value, sizeof value, cudaMemcpyDefault, stream));\n"
                  "    checked(cudaStreamSynchronize(stream));\n    return value;\n};\n";
    return before + looped + after;
}

std::string uploadOf(const Buffer& buffer)
{
    const std::string name = hostName(buffer.name);
    const std::string contents = buffer.inputFile.empty()
                                     ? concat("test::Bytes(", buffer.bytes, ')')
                                     : concat("test::load(", quotedText(buffer.inputFile), ')');
    if (!buffer.image)
        return concat("auto ", name, " = static_cast<", pointerType(buffer), ">(test::upload(", contents,
                      "));\n");
    const ImageLayout& image = *buffer.image;
    std::vector<std::uint64_t> bits(image.channels, 8 * sizeOf(image.scalar)), sides = image.extent;
    bits.resize(4);
    sides.resize(3);
    const std::string mode =
        concat("cudaAddressMode", std::array{"Clamp", "Clamp", "Border", "Wrap", "Mirror"}.at(
                                      static_cast<std::size_t>(buffer.sampler.address)));
    const std::string sampling =
        concat("cudaTextureDesc ", name, "_sampling = {{", mode, ", ", mode, ", ", mode, "}, cudaFilterMode",
               buffer.sampler.linear ? "Linear" : "Point", ", cudaReadMode",
               image.unitRange ? "NormalizedFloat" : "ElementType", "};\n",
               buffer.sampler.normalized ? name + "_sampling.normalizedCoords = 1;\n" : "");
    return concat(buffer.isWritten ? "" : sampling, "test::Image ", name, '(', contents, ", {",
                  join(bits, ", "), ", cudaChannelFormatKind",
                  isFloatingPoint(image.scalar) ? "Float"
                  : isSigned(image.scalar)      ? "Signed"
                                                : "Unsigned",
                  "}, {", join(sides, ", "), "}, ",
                  buffer.isWritten ? "nullptr" : concat('&', name, "_sampling"), ");\n");
}

/// The macros end with the kernels, so that they cannot change the host's code.
std::string sourceOf(const Plan& plan)
{
    if (!plan.binaryFile.empty())
        return "namespace test { extern std::filesystem::path data; }\n";
    std::string source = exportedSource(plan.program, false), ending;
    for (const std::string& line : split(source, '\n')) {
        const std::string name =
            line.starts_with("#define ") ? line.substr(8, line.find_first_of(" (", 8) - 8) : "";
        if (!name.empty() && (name == lowered(name) || name.size() == 1 ||
                              std::ranges::count(plan.numbers, name, &NumberParameter::name) > 0))
            ending += concat("#undef ", name, '\n');
    }
    return source + ending;
}

std::string write(const Plan& plan)
{
    const HostCode code(plan, Language::Cpp, [](const Buffer& buffer, const std::string& index) {
        return concat("read(", hostName(buffer.name), ", ", cppType(buffer.type.scalar), "(), ", index, ')');
    });
    std::map<std::string, std::string> parts = code.commonParts([](const Buffer& buffer) {
        return buffer.image ? concat(hostName(buffer.name), ".copy(test::Bytes(", buffer.bytes, "), false)")
                            : concat("test::download(", hostName(buffer.name), ", ", buffer.bytes, ')');
    });
    std::string buffers, names, uploads, releases;
    for (const Buffer& buffer : plan.buffers) {
        requirePlainImage(plan, buffer);
        const std::string name = hostName(buffer.name);
        const bool isSwapped = std::ranges::count(code.swappedNames(), name) > 0;
        const bool isReset = plan.loop && std::ranges::count(plan.loop->reset, buffer.name) > 0;
        buffers += concat(buffer.image ? (buffer.isWritten ? "cudaSurfaceObject_t" : "cudaTextureObject_t")
                                       : concat(buffer.isWritten || isSwapped || isReset ? "" : "const ",
                                                pointerType(buffer), isSwapped ? "&" : ""),
                          ' ', name, ", ");
        names += name + (buffer.image ? ".object, " : ", ");
        uploads += uploadOf(buffer);
        releases +=
            buffer.image ? concat("cudaFreeArray(", name, ".array);\n") : concat("cudaFree(", name, ");\n");
    }
    std::vector<std::string> options = otherOptions(plan.program);
    options.insert(options.begin(),
                   "-arch=" + (plan.program.architecture.empty() ? "native" : plan.program.architecture));
    if (plan.program.separateUnits)
        options.emplace_back("-rdc=true");
    parts["options"] = join(options, " ");
    parts["source"] = sourceOf(plan);
    parts["buffers"] = buffers;
    parts["names"] = names;
    parts["body"] = indented(functionBody(plan, code));
    parts["images"] = contains(uploads, "test::Image") ? imageHelpers : "";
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
    return {".cu", "CUDA", native::write};
}

} // namespace ks::backends::cuda
