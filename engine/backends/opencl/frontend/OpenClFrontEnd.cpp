// Builds OpenCL programs.
#include "engine/backends/opencl/frontend/OpenClDiagnosis.h"
#include "engine/backends/opencl/frontend/OpenClSignatures.h"
#include "engine/client/compile/Declarations.h"

namespace ks::backends::opencl {
namespace {

void suggestStandard(BuiltProgram& built, const Program& program, const Device& device)
{
    const auto isNewer = [](const Diagnostic& diagnostic) {
        return std::ranges::any_of(
            split("work_group_ sub_group_ atomic_fetch atomic_load atomic_store atomic_int memory_order "
                  "to_global get_global_linear_id "
                  "get_local_linear_id get_enqueued ctz",
                  ' '),
            [&](const std::string& name) { return contains(diagnostic.message, "'" + name); });
    };
    const auto found = std::ranges::find_if(built.diagnostics, isNewer);
    if (found == built.diagnostics.end() || contains(join(program.options, " "), "-cl-std"))
        return;
    const int major = std::min(openClVersion(device).major, 3);
    built.diagnostics.push_back(
        {Severity::Note, found->place,
         major >= 2
             ? concat("this built-in came with OpenCL C 2.0; try options = \"-cl-std=CL", major, ".0\"")
             : "this built-in came with OpenCL C 2.0, which the device does not have"});
}

void build(const BuildContext& context, Program program, BuiltProgram& built)
{
    const bool isSource = program.form == Program::Form::Source;
    if (context.order.lineTables && isSource)
        program.options.emplace_back("-nv-line-info");
    takeBuild(built, program, *context.compiler.compile(program));
    if (!built.succeeded)
        suggestStandard(built, program, context.compiler.device());
    else if (!context.order.lineTables)
        resolveOpenClTypes(built.kernels, program,
                           outlineHash(built.source.text, findDeclarations(built.source.text)),
                           context.compiler);
    built.named = isSource || namesParameters(built.kernels);
}

} // namespace

const FrontEnd& frontEnd()
{
    static const FrontEnd row{build, diagnosePlatform, fixForBrokenDriver};
    return row;
}

} // namespace ks::backends::opencl
