// Builds CUDA programs.
#include "engine/backends/cuda/facts/CudaBinary.h"
#include "engine/backends/cuda/facts/CudaIncludes.h"
#include "engine/backends/cuda/frontend/CudaBuild.h"
#include "engine/backends/cuda/frontend/CudaDiagnosis.h"
#include "engine/backends/cuda/frontend/CudaSignatures.h"
#include "engine/backends/cuda/frontend/CudaTemplates.h"
#include "engine/common/device/Occupancy.h"
#include "engine/common/source/BuildLog.h"
#include "engine/common/source/Tokens.h"
#include <filesystem>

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

constexpr std::size_t maxShownDiagnostics = 50;

/// A header in quotes is the user's own, so its absence is always named. One in angle brackets is most often
/// a library's for the host, and is named only if the build fails.
void explainMissingHeaders(BuiltProgram& built)
{
    std::vector<Diagnostic> missing;
    std::erase_if(built.diagnostics, [&](const Diagnostic& diagnostic) {
        const std::size_t at = diagnostic.message.find(missingHeaderMark);
        if (at == std::string::npos)
            return false;
        const auto include =
            std::ranges::find(built.source.foreignIncludes, diagnostic.place.file, &ForeignInclude::name);
        if (include != built.source.foreignIncludes.end() && (include->quoted || !built.succeeded) &&
            std::ranges::count(missing, include->place, &Diagnostic::place) == 0)
            missing.push_back({Severity::Warning, include->place,
                               concat("the header ", include->name,
                                      " was not found, and is taken as empty; name its folder with -I")});
        return true;
    });
    built.diagnostics.insert(built.diagnostics.begin(), missing.begin(), missing.end());
}

bool isSystemHeader(const std::string& name)
{
    return isHostHeader(name) || isDeviceHeader(name);
}

bool isSystemFolder(const std::string& folder)
{
    // The toolkit's, the C library's, CCCL's and PyTorch's.
    return std::ranges::any_of(std::array{"/crt/host_config.h", "/bits/stdc++.h", "/gnu-versions.h",
                                          "/cuda/std/__cccl", "/ATen/ATen.h", "/torch/torch.h"},
                               [&](const char* mark) {
                                   std::error_code unreadable;
                                   return std::filesystem::exists(folder + mark, unreadable);
                               });
}

std::vector<std::string> architectures(const Json& host)
{
    std::vector<std::string> names;
    for (const Json& number : host.value("NVRTC_SUPPORTED_ARCHS", Json::array())) {
        if (number.is_number_integer())
            names.push_back(concat("sm_", number.get<int>()));
    }
    return names;
}

/// A device's driver gives the occupancy; without one, it follows from the architecture's limits.
void addOccupancy(BuiltProgram& built)
{
    const std::string digits = built.architecture.substr(built.architecture.find('_') + 1);
    const auto limits = multiprocessorLimits(std::strtoull(digits.c_str(), nullptr, 10));
    for (Kernel& kernel : built.kernels) {
        const KernelResources& used = kernel.resources;
        for (std::uint64_t threads = 32;
             limits && used.registers && used.maxGroupSize == 0 && threads <= 1024; threads += 32) {
            if (const Residency resident =
                    residencyOf(*limits, threads, *used.registers, used.sharedBytes.value_or(0));
                resident.blocks > 0)
                kernel.occupancy.push_back({threads, resident.occupancy, resident.limit});
        }
    }
}

void finishCuda(BuiltProgram& built, const CudaBuild& cuda)
{
    const std::vector<Diagnostic> notes = std::move(built.diagnostics);
    takeBuild(built, cuda.program, *cuda.build);
    explainMissingHeaders(built);
    addOccupancy(built);
    // Most of what is set aside is the host's, and matters only if a kernel needs it.
    for (const Diagnostic& aside :
         built.succeeded ? std::vector<Diagnostic>() : located(cuda.setAside, built.source)) {
        if (built.diagnostics.size() < maxShownDiagnostics)
            built.diagnostics.push_back(
                {Severity::Note, aside.place, "left out as host code, because: " + aside.message});
    }
    built.diagnostics.insert(built.diagnostics.end(), notes.begin(), notes.end());
    built.named = cuda.signatures != nullptr;
    if (!cuda.signatures) {
        if (built.succeeded && !built.kernels.empty())
            built.diagnostics.push_back(
                {Severity::Warning,
                 {built.source.files[0]},
                 "the names of the kernels' parameters could not be read, so arguments go by position"});
        return;
    }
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
    std::map<std::string, std::string> symbols;
    for (const std::string& symbol : cuda.build->variables)
        symbols.try_emplace(plainName(symbol), symbol);
    for (Variable& variable : built.variables) {
        variable.program = built.key;
        if (const auto symbol = symbols.find(plainName(variable.symbol)); symbol != symbols.end())
            variable.symbol = symbol->second;
    }
}

/// The compiler only says that `texture` is no template or, where the declaration is left out as host code,
/// that its name is undefined.
void nameTextureReferences(BuiltProgram& built)
{
    for (Diagnostic& diagnostic : built.diagnostics) {
        const std::string name = diagnostic.message == "texture is not a template"
                                     ? "texture"
                                     : undeclaredNameIn(diagnostic.message);
        const std::vector<Token> tokens = name.empty() ? std::vector<Token>() : tokenize(built.source.text);
        for (auto word = tokens.begin();
             (word = std::ranges::find(word, tokens.end(), "texture", &Token::text)) != tokens.end();
             ++word) {
            const auto end = std::ranges::find(word, tokens.end(), ";", &Token::text);
            if (end - word > 3 && word[1].text == "<" && (name == "texture" || end[-1].text == name)) {
                diagnostic.message +=
                    "; CUDA 12 removed texture references, so pass a cudaTextureObject_t instead";
                return;
            }
        }
    }
}

void build(const BuildContext& context, Program program, BuiltProgram& built)
{
    if (program.form == Program::Form::Precompiled) {
        takeBuild(built, program, *context.compiler.compile(program));
        for (const CubinVariable& variable : variablesOf(program.content))
            built.variables.push_back({built.key,
                                       variable.symbol,
                                       {variable.symbol, Parameter::Kind::Buffer, scalarType(Scalar::UInt8)},
                                       variable.size});
        return;
    }
    program.architecture = architectureOf(context.order, context.options, context.compiler.site().limits);
    for (const std::string& name : std::set(context.order.kernels.begin(), context.order.kernels.end())) {
        if (contains(name, "<"))
            program.instances.push_back(name);
    }
    for (const ForeignInclude& include : built.source.foreignIncludes) {
        if (std::ranges::count(program.includes, include.name) == 0)
            program.includes.push_back(include.name);
    }
    program.separateUnits = context.options.separateUnits && program.sources.size() > 1;
    CudaBuilder builder(program, context.experiment.compiler, context.thorough, context.compiler);
    finishCuda(built, buildWithInstances(builder, program, context, built));
    if (!built.succeeded)
        nameTextureReferences(built);
    built.compiledFiles = std::exchange(built.program.files, std::move(program.files));
}

} // namespace

const FrontEnd& frontEnd()
{
    static const FrontEnd row{
        build, isSystemHeader, isSystemFolder, diagnosePlatform, fixForBrokenDriver, architectures};
    return row;
}

} // namespace ks::backends::cuda
