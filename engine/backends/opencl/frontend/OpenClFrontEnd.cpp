// Builds OpenCL programs.
#include "engine/backends/opencl/frontend/AmdTarget.h"
#include "engine/backends/opencl/frontend/MissingExtensions.h"
#include "engine/backends/opencl/frontend/OpenClDiagnosis.h"
#include "engine/backends/opencl/frontend/OpenClSignatures.h"
#include "engine/client/compile/Declarations.h"
#include "engine/common/base/Memo.h"
#include "engine/common/source/BuildLog.h"

namespace ks::backends::opencl {
namespace {

/// Drivers compile OpenCL C 1.2 unless they are asked for more.
bool needsNewerStandard(const Diagnostic& diagnostic)
{
    const std::string name = undeclaredNameIn(diagnostic.message);
    return std::ranges::any_of(split("work_group_ sub_group_ get_sub_group_ atomic_ memory_order "
                                     "memory_scope to_global to_local dot_4x8packed_ dot_acc_sat "
                                     "get_global_linear_id get_local_linear_id get_enqueued ctz ATOMIC_",
                                     ' '),
                               [&](const std::string& start) { return name.starts_with(start); }) ||
           (diagnostic.severity == Severity::Error &&
            contains(diagnostic.message, "program scope variable must reside"));
}

/// Gives the program as it was compiled in the end.
Program compileWithStandard(Program program, const Compiler& compiler, BuiltProgram& built)
{
    static Memo<bool> needsNewer(256);
    const int major = std::min(openClVersion(compiler.device()).major, 3);
    const bool mayChoose = major >= 2 && !contains(join(program.options, " "), "-cl-std");
    const std::string outline = outlineHash(program, findDeclarations(program));
    if (!mayChoose || !needsNewer.find(outline)) {
        takeBuild(built, program, *compiler.compile(program));
        const auto found = std::ranges::find_if(built.diagnostics, needsNewerStandard);
        if (built.succeeded || found == built.diagnostics.end())
            return program;
        if (major < 2)
            built.diagnostics.push_back({Severity::Note, found->place,
                                         "this came with OpenCL C 2.0, which the device does not have"});
        if (!mayChoose)
            return program;
    }
    program.options.push_back(concat("-cl-std=CL", major, ".0"));
    takeBuild(built, program, *compiler.compile(program));
    if (built.succeeded)
        needsNewer.put(outline, true);
    built.diagnostics.push_back(
        {Severity::Note,
         {built.source.files[0]},
         concat("built with ", program.options.back(), ", since it uses more than OpenCL C 1.2 has")});
    return program;
}

void build(const BuildContext& context, Program program, BuiltProgram& built)
{
    if (!context.order.architecture.empty())
        return buildForAmd(program, context.order.architecture, built, context.compiler.stop());
    if (program.form != Program::Form::Source) {
        if (built.source.files.at(0).ends_with(".clbin"))
            program.form = Program::Form::DriverBinary;
        takeBuild(built, program, *context.compiler.compile(program));
    } else {
        if (context.order.lineTables)
            program.options.emplace_back("-nv-line-info");
        program = compileWithStandard(std::move(program), context.compiler, built);
        if (!built.succeeded)
            leaveOutUnsupportedKernels(program, context.compiler, built);
    }
    if (built.succeeded && !context.order.lineTables)
        resolveOpenClTypes(built.kernels, program, context.compiler);
}

} // namespace

const FrontEnd& frontEnd()
{
    static const FrontEnd row{build,
                              [](const std::string&) { return false; },
                              [](const std::string&) { return false; },
                              diagnosePlatform,
                              fixForBrokenDriver,
                              [](const Json&) { return amdArchitectures(); }};
    return row;
}

} // namespace ks::backends::opencl
