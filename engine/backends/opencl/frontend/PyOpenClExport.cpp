// Writes an experiment as a PyOpenCL program.
#include "engine/backends/opencl/frontend/OpenClExportNames.h"
#include "engine/client/export/HostCode.h"

namespace ks::backends::opencl {
namespace pyopencl {

using namespace exporting;

constexpr std::string_view pattern = R"(@summary@# Run it with: python3 @file@
@imports@import os
import sys
import time

import numpy as np
import pyopencl as cl

@source@
def @function@(queue, @parameters@@buffers@programs={}):
    """Enqueues the launches. The first call for a context builds the program, which `programs` then keeps."""
    if queue.context not in programs:
        program = @program@.build(@options@)
        programs[queue.context] = {name: cl.Kernel(program, name) for name in @kernels@}
    kernels = programs[queue.context]
@body@

# What follows only verifies and times the function.
@checking@

def main():
    devices = []
    for platform in cl.get_platforms():
        try:
            devices += platform.get_devices()
        except cl.Error:
            pass
    device = max(devices, key=lambda one: (one.name.strip() == @device@, one.type == cl.device_type.GPU))
    context = cl.Context([device])
    queue = cl.CommandQueue(context)

    def upload(contents, *image):
        flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
        return cl.Image(context, flags, *image, hostbuf=contents) if image else cl.Buffer(context, flags, hostbuf=contents)

    def download(memory, size, **region):
        contents = np.empty(size, np.uint8)
        cl.enqueue_copy(queue, contents, memory, **region)
        return contents

    right, times = True, []
    while right and len(times) < 11:
@uploads@        start = time.perf_counter()
        @results@@function@(queue, @values@@names@)
        queue.finish()
        times.append(time.perf_counter() - start)
@checks@    if right:
        print(f"@verdict@: {np.median(times[1:]) * 1e6:.1f} us for a call, on {device.name}")
    return 0 if right else 1


if __name__ == "__main__":
    sys.exit(main())
)";

std::string argumentText(const exporting::Argument& argument, const HostCode& code, const Plan& plan)
{
    if (const auto* number = std::get_if<NumberArgument>(&argument.value))
        return concat(numpyType(number->scalar), '(', code.expression(number->value), ')');
    if (const auto* value = std::get_if<ValueArgument>(&argument.value))
        return code.value(*value, argument.type, "");
    if (const auto* local = std::get_if<LocalBytes>(&argument.value))
        return concat("cl.LocalMemory(", code.expression(local->bytes), ')');
    if (const auto* sampler = std::get_if<Sampler>(&argument.value))
        return concat("cl.Sampler(queue.context, ", sampler->normalized ? "True" : "False",
                      ", cl.addressing_mode.", addressingName(*sampler), ", cl.filter_mode.",
                      filterName(*sampler), ')');
    const auto& use = std::get<BufferArgument>(argument.value);
    return use.buffer.empty()
               ? "None"
               : hostName(plan.buffer(use.buffer).name) + (use.start ? concat('[', use.start, ":]") : "");
}

std::string functionBody(const Plan& plan, const HostCode& code)
{
    std::string launches, before;
    for (const exporting::Launch& launch : plan.launches) {
        std::vector<std::string> arguments = {"queue", code.list(launch.global), code.list(launch.local)};
        for (const exporting::Argument& argument : launch.arguments)
            arguments.push_back(argumentText(argument, code, plan));
        if (!launch.offset.empty())
            arguments.push_back(concat("global_offset=(", join(launch.offset, ", "), ",)"));
        launches += concat("kernels[", quotedText(launch.symbol), "](", join(arguments, ", "), ")\n");
    }
    const std::string looped = code.looped(launches, [&](const Buffer& buffer) {
        const std::string name = hostName(buffer.name);
        before += concat("first_", name, " = cl.Buffer(queue.context, cl.mem_flags.READ_WRITE, ", name,
                         ".size)\ncl.enqueue_copy(queue, first_", name, ", ", name, ")\n");
        return concat("cl.enqueue_copy(queue, ", name, ", first_", name, ")\n");
    });
    if (contains(looped, "read("))
        before += "def read(memory, dtype, index):\n    value = np.empty(1, dtype)\n"
                  "    cl.enqueue_copy(queue, value, memory, src_offset=index * value.itemsize)\n    return "
                  "value.item()\n";
    return before + looped +
           (code.swappedNames().empty() ? "" : concat("return ", join(code.swappedNames(), ", "), '\n'));
}

std::string write(const Plan& plan)
{
    const HostCode code(plan, Language::Python, [](const Buffer& buffer, const std::string& index) {
        return concat("read(", hostName(buffer.name), ", ", numpyType(buffer.type.scalar), ", ", index, ')');
    });
    std::map<std::string, std::string> parts = code.commonParts([](const Buffer& buffer) {
        return concat("download(", hostName(buffer.name), ", ", buffer.bytes,
                      buffer.image
                          ? concat(", origin=(0, 0, 0), region=(", join(buffer.image->extent, ", "), ",)")
                          : "",
                      ')');
    });
    std::vector<std::string> names;
    std::string uploads;
    for (const Buffer& buffer : plan.buffers) {
        uploads += concat(names.emplace_back(hostName(buffer.name)), " = upload(",
                          buffer.inputFile.empty() ? concat("np.zeros(", buffer.bytes, ", np.uint8)")
                                                   : concat("load(", quotedText(buffer.inputFile), ')'));
        if (const std::optional<ImageLayout>& image = buffer.image)
            uploads +=
                concat(", cl.ImageFormat(cl.channel_order.", channelOrderName(*image), ", cl.channel_type.",
                       channelTypeName(*image), "), (", join(image->extent, ", "), ",)");
        uploads += ")\n";
    }
    std::set<std::string> kernels;
    for (const exporting::Launch& launch : plan.launches)
        kernels.insert(quotedText(launch.symbol));
    const std::string binary = concat("load(", quotedText(plan.binaryFile), ").tobytes()");
    parts["imports"] = plan.loop && !plan.loop->count ? "import itertools\n" : "";
    parts["source"] =
        plan.binaryFile.empty()
            ? concat("SOURCE = ", sourceLiteral(joinedSource(plan.program), Language::Python), "\n\n")
            : "";
    parts["program"] = plan.binaryFile.empty() ? "cl.Program(queue.context, SOURCE)"
                       : plan.binaryFile.ends_with(".spv")
                           ? concat("cl.Program(queue.context, ", binary, ')')
                           : concat("cl.Program(queue.context, [queue.device], [", binary, "])");
    parts["options"] =
        otherOptions(plan.program).empty() ? "" : quotedText(join(otherOptions(plan.program), " "));
    parts["kernels"] = concat('[', join(kernels, ", "), ']');
    parts["names"] = join(names, ", ");
    parts["buffers"] = names.empty() ? "" : parts["names"] + ", ";
    parts["body"] = indented(functionBody(plan, code));
    parts["uploads"] = indented(uploads, 2);
    parts["results"] = code.swappedNames().empty() ? "" : join(code.swappedNames(), ", ") + " = ";
    parts["checks"] =
        parts["checks"].empty() ? "" : indented("if len(times) == 1:\n" + indented(parts["checks"]), 2);
    return filledIn(pattern, parts);
}

} // namespace pyopencl

exporting::Format pythonExport()
{
    return {".py", "PyOpenCL", pyopencl::write};
}

} // namespace ks::backends::opencl
