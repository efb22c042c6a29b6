// Builds CUDA programs.
#include "engine/backends/cuda/facts/CudaBinary.h"
#include "engine/backends/cuda/frontend/CudaBuild.h"
#include "engine/backends/cuda/frontend/CudaDiagnosis.h"
#include "engine/backends/cuda/frontend/CudaSignatures.h"
#include "engine/common/source/BuildLog.h"

namespace ks::backends::cuda {
namespace {

/// From Hopper on, the "a" targets add the chip's own instructions and take nothing away.
std::string architectureOf(const BuildOrder& order, const CompilerOptions& options,
                           const DeviceLimits& limits)
{
    const std::string& chosen = order.architecture.empty() ? options.architecture : order.architecture;
    if (!chosen.empty() && chosen != "native") {
        if (!isIdentifier(chosen) || !(chosen.starts_with("sm_") || chosen.starts_with("compute_")))
            fail(Cause::Usage, concat("'", chosen, "' is no architecture; write it as sm_90a"));
        return chosen;
    }
    return limits.computeCapability == 0
               ? ""
               : concat("sm_", limits.computeCapability, limits.computeCapability >= 90 ? "a" : "");
}

void finishCuda(BuiltProgram& built, const CudaBuild& cuda)
{
    takeBuild(built, cuda.program, *cuda.build);
    if (!built.succeeded)
        std::ranges::move(located(cuda.setAside, built.source), std::back_inserter(built.diagnostics));
    built.named = cuda.signatures != nullptr;
    if (!cuda.signatures)
        return;
    applySignatures(built.kernels, *cuda.signatures);
    // An instance goes by the name that asked for it, whatever its default arguments add.
    for (std::size_t k = cuda.build->instanceSymbols.size(); k-- > 0;) {
        if (const auto kernel =
                std::ranges::find(built.kernels, cuda.build->instanceSymbols[k], &Kernel::symbol);
            kernel != built.kernels.end())
            kernel->name = cuda.program.instances.at(k);
    }
    built.constants = cuda.signatures->constants;
    built.variables = cuda.signatures->variables;
    for (Variable& variable : built.variables) {
        variable.program = built.key;
        if (const auto symbol =
                std::ranges::find(cuda.build->variables, plainName(variable.symbol), plainName);
            symbol != cuda.build->variables.end())
            variable.symbol = *symbol;
    }
}

void build(const BuildContext& context, Program program, BuiltProgram& built)
{
    if (program.form == Program::Form::Precompiled) {
        takeBuild(built, program, *context.compiler.compile(program));
        built.named = namesParameters(built.kernels);
        return;
    }
    program.architecture = architectureOf(context.order, context.options, context.compiler.site().limits);
    for (const std::string& name : std::set(context.order.kernels.begin(), context.order.kernels.end())) {
        if (contains(name, "<"))
            program.instances.push_back(name);
    }
    const bool offer = program.instances.empty();
    finishCuda(built, buildCuda(std::move(program), context.experiment.compiler, offer, context.compiler));
}

} // namespace

const FrontEnd& frontEnd()
{
    static const FrontEnd row{build, diagnosePlatform, fixForBrokenDriver};
    return row;
}

} // namespace ks::backends::cuda
