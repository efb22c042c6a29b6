#include "engine/backends/cuda/runtime/Nvcc.h"

#include "engine/backends/cuda/runtime/NvrtcApi.h"
#include "engine/common/base/Error.h"
#include "engine/common/base/Text.h"
#include "engine/common/system/Process.h"
#include "engine/common/system/ScratchFolder.h"

#include <algorithm>

namespace ks {

std::string macroLines(const Program& program)
{
    std::string lines;
    for (const std::string& option : program.options) {
        if (const std::size_t equals = option.find('='); option.starts_with("-D"))
            lines += concat("#define ", option.substr(2, equals - 2), ' ', option.substr(equals + 1), '\n');
    }
    return lines;
}

Build compileWithNvcc(const Program& program, const std::stop_token& stop)
{
    const std::string nvcc = findCudaTool("nvcc");
    if (nvcc.empty())
        fail(Cause::Driver,
             program.separateUnits
                 ? "child launches and device code in several files need nvcc, which is not installed"
                 : "nvcc is not installed");
    const ScratchFolder folder;
    const std::string number =
        program.architecture.empty() ? "90" : program.architecture.substr(program.architecture.find('_') + 1);
    const std::string target = concat("-gencode=arch=compute_", number, ",code=sm_", number);
    Build build{.succeeded = true, .compiler = "nvcc", .architecture = "sm_" + number};
    const auto run = [&](const std::vector<std::string>& command) {
        const ProgramOutcome outcome = runProgram(command, 3600, stop);
        build.succeeded = outcome.exitCode == 0;
        build.log += outcome.output + outcome.errors;
    };

    // NVRTC lets device code call constexpr functions and lambdas, so nvcc is asked to as well.
    std::vector<std::string> common = {nvcc,
                                       "-cubin",
                                       target,
                                       program.debug ? "-G" : "-lineinfo",
                                       "-Xptxas=-v",
                                       "-keep",
                                       "-keep-dir",
                                       folder.path(""),
                                       "--expt-relaxed-constexpr",
                                       "--extended-lambda",
                                       "-I",
                                       writeHeaders(program, folder)};
    std::ranges::remove_copy_if(program.options, std::back_inserter(common),
                                [](const std::string& option) { return option.starts_with("-D"); });
    if (program.separateUnits)
        common.emplace_back("-rdc=true");
    std::vector<std::string> link = {nvcc,          "-dlink",      "-cubin", target,
                                     "-lcudadevrt", "-Xnvlink=-v", "-o",     folder.path("linked.cubin")};
    const std::size_t units = program.separateUnits ? program.sources.size() : 1;
    for (std::size_t unit = 0; unit < units && build.succeeded; ++unit) {
        Program part = program;
        if (unit > 0)
            part.content.clear();
        std::string source =
            macroLines(program) +
            mainText(part, program.separateUnits ? std::vector{program.sources[unit]} : program.sources);
        for (std::size_t k = 0; unit == 0 && k < program.instances.size(); ++k)
            source += concat("\n#line 1 \"__nv_name_map\"\nauto* kernelscopeInstance", k, " = &",
                             program.instances[k], ";");
        std::vector<std::string> command = common;
        link.push_back(folder.path(concat("unit", unit, ".cubin")));
        command.insert(command.end(), {"-o", link.back(), folder.write(concat("unit", unit, ".cu"), source)});
        run(command);
        build.ptx += folder.read(concat("unit", unit, ".ptx"));
    }
    if (program.separateUnits && build.succeeded)
        run(link);
    build.binary = toBytes(folder.read(program.separateUnits ? "linked.cubin" : "unit0.cubin"));
    if (const std::size_t at = build.ptx.find("release "); at != std::string::npos)
        build.compiler += build.ptx.substr(at + 7, build.ptx.find(',', at) - at - 7);
    return build;
}

} // namespace ks
