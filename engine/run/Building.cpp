#include "engine/run/Building.h"

#include "engine/Files.h"
#include "engine/core/Text.h"
#include "engine/core/device/DeviceFacts.h"
#include "engine/core/source/BuildLog.h"
#include "engine/core/source/CompilerOptions.h"
#include "engine/core/source/CudaBinary.h"
#include "engine/core/source/Declarations.h"
#include "engine/core/source/Tokens.h"
#include "engine/run/CudaBuild.h"
#include "engine/signature/CudaSignatures.h"
#include "engine/signature/OpenClSignatures.h"

#include <algorithm>
#include <filesystem>

namespace ks {
namespace {

using Form = Program::Form;

constexpr std::uint64_t mostBinaryBytes = 1 << 30;

Form formOf(const std::string& path)
{
    const std::string extension = extensionOf(path);
    if (extension == ".ptx" || extension == ".cubin" || extension == ".fatbin")
        return Form::CudaBinary;
    return extension == ".spv"                         ? Form::SpirV
           : extension == ".cu" || extension == ".cuh" ? Form::CudaSource
                                                       : Form::OpenClSource;
}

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

/// Gives the #define lines for the macros that an OpenCL driver's option string cannot carry.
std::string addMacros(Program& program, const CompilerOptions& options)
{
    std::map<std::string, std::string> macros; // a later one replaces an earlier
    for (const auto& [name, value] : options.macros) {
        if (!isIdentifier(name.substr(0, name.find('('))) || contains(name + value, "\n"))
            fail(Cause::Usage,
                 concat("'", name, "' cannot be a macro: its name is an identifier, and its value one line"));
        macros[name] = value;
    }
    std::string preamble;
    for (const auto& [name, value] : macros) {
        // A quoted value may name an include, which must travel with the source.
        if ((program.form == Form::CudaSource && !value.starts_with('"')) ||
            (isPlainWord(name + value) && !value.empty()))
            program.options.push_back(concat("-D", name, '=', value));
        else
            preamble += concat("#define ", name, ' ', value, '\n');
    }
    return preamble;
}

FlatSource gatherSource(const Draft& draft, const BuildOrder& order, const CompilerOptions& options,
                        Program& program)
{
    std::vector<std::string> folders = draft.experiment.includeDirs;
    for (const std::string& folder : options.includeDirs)
        folders.push_back(absolutePath(folder, draft.experiment.folder));
    const auto read = [&](const std::string& path) -> std::optional<std::string> {
        if (const auto open = draft.openFiles.find(path); open != draft.openFiles.end())
            return open->second;
        std::error_code absent;
        return std::filesystem::is_regular_file(path, absent) ? std::optional(readText(path, mostSourceBytes))
                                                              : std::nullopt;
    };
    FlatSource source = flattenSources(order.sources, folders, addMacros(program, options), read);
    program.content = toBytes(source.text);
    program.includes.assign(source.foreignIncludes.begin(), source.foreignIncludes.end());
    // Only a compiler can tell what `#include MACRO` names, so it gets the folders, which exist on this
    // machine alone.
    const std::vector<Token> tokens = tokenize(source.text);
    const bool computed = std::ranges::any_of(tokens, [](const Token& token) {
        const Directive directive = directiveOf(token);
        return directive.name == "include" && isIdentifier(directive.rest.substr(0, 1));
    });
    folders.push_back(std::filesystem::path(order.sources[0]).parent_path());
    for (const std::string& folder : folders) {
        if (computed && isPlainWord(folder))
            program.options.push_back("-I" + folder);
    }
    // A reference that ignores a tunable is built, and run, once for a whole tuning.
    if (order.isReference && !computed)
        dropUnusedMacros(program.options, source.text);
    return source;
}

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

void takeBuild(BuiltProgram& built, const Program& program, const Build& build)
{
    built.key = program.key;
    built.compiler = build.compiler;
    built.succeeded = build.succeeded;
    built.kernels = build.kernels;
    std::vector<Diagnostic> diagnostics = parseBuildLog(build.log);
    if (!build.succeeded && std::ranges::count(diagnostics, Severity::Error, &Diagnostic::severity) == 0)
        diagnostics.push_back({Severity::Error,
                               {},
                               trimmed(build.log).empty() ? "the compiler failed and did not say why"
                                                          : std::string(trimmed(build.log).substr(0, 2000))});
    for (Diagnostic& diagnostic : diagnostics) {
        if (diagnostic.place.file == "__nv_name_map")
            diagnostic = {diagnostic.severity, {}, "in the kernel's name: " + diagnostic.message};
    }
    built.diagnostics = located(std::move(diagnostics), built.source);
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

} // namespace

BuiltProgram buildProgram(const Draft& draft, const BuildOrder& order, Names& names, const Compiler& compiler)
{
    const Experiment& experiment = draft.experiment;
    if (order.sources.empty())
        fail(Cause::Usage, "the experiment names no source", {experiment.path});
    CompilerOptions options = parseCompilerOptions(experiment.options, {experiment.path, 0, 0, "options"});
    std::ranges::move(macrosOf(experiment, names), std::back_inserter(options.macros));
    Program program{.form = formOf(order.sources[0]), .options = options.others};
    const bool isCuda = program.form == Form::CudaSource || program.form == Form::CudaBinary;
    if (isCuda != (compiler.site().limits.backend == Backend::Cuda))
        fail(Cause::NoDevice,
             concat("this is ", isCuda ? "CUDA" : "OpenCL", ", which the device '", compiler.device().name,
                    "' does not run"),
             {order.sources[0]});

    BuiltProgram built;
    if (program.form == Form::CudaBinary || program.form == Form::SpirV) {
        const std::string& path = order.sources[0];
        const auto open = draft.openFiles.find(path);
        const bool isText = extensionOf(path) == ".ptx";
        program.content = toBytes(!isText                         ? readFile(path, mostBinaryBytes)
                                  : open != draft.openFiles.end() ? open->second
                                                                  : readText(path, mostSourceBytes));
        built.source.files = {path};
    } else {
        built.source = gatherSource(draft, order, options, program);
    }

    if (program.form == Form::CudaSource) {
        program.architecture = architectureOf(order, options, compiler.site().limits);
        for (const std::string& name : std::set(order.kernels.begin(), order.kernels.end())) {
            if (contains(name, "<"))
                program.instances.push_back(name);
        }
        const bool offer = program.instances.empty();
        finishCuda(built, buildCuda(std::move(program), experiment.compiler, offer, compiler));
        return built;
    }
    if (order.lineTables && program.form == Form::OpenClSource)
        program.options.emplace_back("-nv-line-info");
    takeBuild(built, program, *compiler.compile(program));
    if (!built.succeeded)
        suggestStandard(built, program, compiler.device());
    else if (!isCuda && !order.lineTables)
        resolveOpenClTypes(built.kernels, program,
                           outlineHash(built.source.text, findDeclarations(built.source.text)), compiler);
    built.named =
        std::ranges::none_of(built.kernels,
                             [](const Kernel& kernel) {
                                 return !kernel.parameters.empty() && kernel.parameters[0].name == "arg0";
                             }) ||
        program.form == Form::OpenClSource;
    return built;
}

} // namespace ks
