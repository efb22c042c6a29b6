// Writes an experiment as a CuPy program.
#include "engine/backends/cuda/frontend/CudaExportSource.h"
#include "engine/client/export/HostCode.h"
#include "engine/common/base/Text.h"

#include <algorithm>
#include <array>

namespace ks::backends::cuda {
namespace cupy {

using namespace exporting;

constexpr std::string_view pattern = R"code(@summary@# Run it with: python3 @file@
@imports@import os
import sys
import time

import cupy as cp
import numpy as np

@source@
def @function@(@parameters@@buffers@programs=[]):
    """Launches on the current stream. The first call builds the module, which `programs` then keeps."""
    if not programs:
        programs.append(cp.RawModule(@module@))
    module = programs[0]
@body@

# What follows only verifies and times the function.
@checking@@images@

def main():
    right, times = True, []
    while right and len(times) < 11:
@uploads@        cp.cuda.Device().synchronize()
        start = time.perf_counter()
        @results@@function@(@values@@names@)
        cp.cuda.Device().synchronize()
        times.append(time.perf_counter() - start)
@checks@    if right:
        print(f"@verdict@: {np.median(times[1:]) * 1e6:.1f} us for a call")
    return 0 if right else 1


if __name__ == "__main__":
    sys.exit(main())
)code";

constexpr std::string_view imageHelpers = R"code(

def upload(contents, dtype, channels, kind, extent, sampling=None):
    """Gives a texture if it has a way of sampling, and otherwise a surface."""
    texture, runtime = cp.cuda.texture, cp.cuda.runtime
    bits = [8 * np.dtype(dtype).itemsize * (channel < channels) for channel in range(4)]
    array = texture.CUDAarray(texture.ChannelFormatDescriptor(*bits, kind), *extent, flags=runtime.cudaArraySurfaceLoadStore)
    array.copy_from(contents.view(dtype).reshape(*extent[:0:-1], -1))
    resource = texture.ResourceDescriptor(runtime.cudaResourceTypeArray, cuArr=array)
    return texture.TextureObject(resource, texture.TextureDescriptor(**sampling)) if sampling else texture.SurfaceObject(resource)


def download(image, dtype, shape):
    contents = np.empty(shape, dtype)
    image.ResDesc.cuArr.copy_to(contents)
    return contents.reshape(-1).view(np.uint8)
)code";

std::string addressOf(const ValueArgument::Pointer& pointer)
{
    return concat(hostName(pointer.buffer), ".data.ptr", pointer.start ? concat(" + ", pointer.start) : "");
}

std::string argumentText(const exporting::Argument& argument, const HostCode& code)
{
    if (const auto* number = std::get_if<NumberArgument>(&argument.value))
        return concat(numpyType(number->scalar), '(', code.expression(number->value), ')');
    if (const auto* value = std::get_if<ValueArgument>(&argument.value)) {
        const std::string bytes = code.value(*value, argument.type, "", addressOf);
        return value->indirect ? concat("cp.asarray(", bytes, ".view(np.uint8))") : bytes;
    }
    const auto& use = std::get<BufferArgument>(argument.value);
    return use.buffer.empty() ? "np.uint64(0)"
           : use.start        ? concat("np.uint64(", addressOf({0, use.buffer, use.start}), ')')
                              : hostName(use.buffer);
}

/// CuPy finds a C++ kernel of a source by its name, and all others by their symbols.
std::string lookupName(const Plan& plan, const exporting::Launch& launch)
{
    return quotedText(plan.binaryFile.empty() ? launch.kernel : launch.symbol);
}

std::string functionBody(const Plan& plan, const HostCode& code)
{
    std::string before, launches;
    for (const exporting::Variable& variable : plan.variables)
        before +=
            concat("contents = ", code.value(variable.value, {}, "", addressOf), "\nmodule.get_global(",
                   quotedText(variable.symbol), ").copy_from_host(contents.ctypes.data, contents.nbytes)\n");
    for (const exporting::Launch& launch : plan.launches) {
        if (!launch.cluster.empty())
            fail(Cause::Usage, "CuPy cannot launch clusters; export the experiment as .cu");
        std::string arguments;
        for (const exporting::Argument& argument : launch.arguments)
            arguments += concat(arguments.empty() ? "" : " ", argumentText(argument, code), ',');
        const std::string shared = launch.sharedBytes ? code.expression(*launch.sharedBytes) : "";
        launches +=
            concat("kernel = module.get_function(", lookupName(plan, launch), ")\n",
                   shared.empty() ? "" : concat("kernel.max_dynamic_shared_size_bytes = ", shared, '\n'),
                   "kernel(", code.list(launch.groups), ", ", code.list(launch.local), ", (", arguments, ')',
                   shared.empty() ? "" : ", shared_mem=" + shared, ")\n");
    }
    const std::string looped = code.looped(launches, [&](const Buffer& buffer) {
        before += concat("first_", hostName(buffer.name), " = ", hostName(buffer.name), ".copy()\n");
        return concat(hostName(buffer.name), "[...] = first_", hostName(buffer.name), '\n');
    });
    return before + looped +
           (code.swappedNames().empty() ? "" : concat("return ", join(code.swappedNames(), ", "), '\n'));
}

std::string moduleArguments(const Plan& plan)
{
    std::set<std::string> names;
    bool cooperative = false;
    for (const exporting::Launch& launch : plan.launches) {
        cooperative = cooperative || launch.cooperative;
        if (launch.kernel != launch.symbol)
            names.insert(lookupName(plan, launch));
    }
    std::vector<std::string> options = otherOptions(plan.program);
    if (!contains(join(options, " "), "-std="))
        options.emplace_back("-std=c++17");
    options.emplace_back("-default-device");
    std::ranges::transform(options, options.begin(), quotedText);
    return concat(plan.binaryFile.empty()
                      ? concat("code=SOURCE, options=(", join(options, ", "), ')',
                               names.empty() ? "" : concat(", name_expressions=[", join(names, ", "), ']'))
                      : concat("path=os.path.join(DATA, ", quotedText(plan.binaryFile), ')'),
                  cooperative ? ", enable_cooperative_groups=True" : "");
}

std::string uploadOf(const Buffer& buffer)
{
    const std::string contents = buffer.inputFile.empty()
                                     ? concat("np.zeros(", buffer.bytes, ", np.uint8)")
                                     : concat("load(", quotedText(buffer.inputFile), ')');
    if (!buffer.image)
        return concat("cp.asarray(", contents,
                      buffer.type.form <= Type::Form::Vector
                          ? concat(".view(", numpyType(buffer.type.scalar), ')')
                          : "",
                      ')');
    const ImageLayout& image = *buffer.image;
    const std::string mode = std::array{"Clamp", "Clamp", "Border", "Wrap", "Mirror"}.at(
        static_cast<std::size_t>(buffer.sampler.address));
    const std::string sampling =
        concat(", dict(addressModes=[cp.cuda.runtime.cudaAddressMode", mode,
               "] * 3, filterMode=", int(buffer.sampler.linear), ", readMode=", int(image.unitRange),
               ", normalizedCoords=", int(buffer.sampler.normalized), ')');
    return concat("upload(", contents, ", ", numpyType(image.scalar), ", ", image.channels,
                  ", cp.cuda.runtime.cudaChannelFormatKind",
                  isFloatingPoint(image.scalar) ? "Float"
                  : isSigned(image.scalar)      ? "Signed"
                                                : "Unsigned",
                  ", (", join(image.extent, ", "), ",)", buffer.isWritten ? "" : sampling, ')');
}

std::string write(const Plan& plan)
{
    const HostCode code(plan, Language::Python, [](const Buffer& buffer, const std::string& index) {
        return concat(hostName(buffer.name), ".ravel()[", index, "].item()");
    });
    std::map<std::string, std::string> parts = code.commonParts([](const Buffer& buffer) {
        std::vector<std::uint64_t> shape = buffer.shape;
        shape.back() *= buffer.type.length;
        return buffer.image ? concat("download(", hostName(buffer.name), ", ", numpyType(buffer.type.scalar),
                                     ", (", join(shape, ", "), ",))")
                            : hostName(buffer.name) + ".get().view(np.uint8)";
    });
    std::vector<std::string> names;
    std::string uploads;
    for (const Buffer& buffer : plan.buffers) {
        requirePlainImage(plan, buffer);
        uploads += concat(names.emplace_back(hostName(buffer.name)), " = ", uploadOf(buffer), '\n');
    }
    parts["imports"] = plan.loop && !plan.loop->count ? "import itertools\n" : "";
    parts["source"] =
        plan.binaryFile.empty()
            ? concat("SOURCE = ", sourceLiteral(exportedSource(plan.program, true), Language::Python), "\n\n")
            : "";
    parts["module"] = moduleArguments(plan);
    parts["names"] = join(names, ", ");
    parts["buffers"] = names.empty() ? "" : parts["names"] + ", ";
    parts["body"] = indented(functionBody(plan, code));
    parts["images"] =
        std::ranges::any_of(plan.buffers, [](const Buffer& buffer) { return buffer.image.has_value(); })
            ? imageHelpers
            : "";
    parts["uploads"] = indented(uploads, 2);
    parts["results"] = code.swappedNames().empty() ? "" : join(code.swappedNames(), ", ") + " = ";
    parts["checks"] =
        parts["checks"].empty() ? "" : indented("if len(times) == 1:\n" + indented(parts["checks"]), 2);
    return filledIn(pattern, parts);
}

} // namespace cupy

exporting::Format pythonExport()
{
    return {".py", "CuPy", cupy::write};
}

} // namespace ks::backends::cuda
