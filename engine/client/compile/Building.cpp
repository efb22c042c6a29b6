#include "engine/client/compile/Building.h"

#include "engine/client/compile/CompilerOptions.h"
#include "engine/client/compile/FrontEnd.h"
#include "engine/client/files/Files.h"
#include "engine/common/base/Text.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/source/BuildLog.h"
#include "engine/common/source/Tokens.h"

#include <algorithm>
#include <filesystem>

namespace ks {
namespace {

using Form = Program::Form;

constexpr std::uint64_t maxBinaryBytes = 1 << 30;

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
        if ((factsOf(program.backend).has(DriverId::Role::Compiler) && !value.starts_with('"')) ||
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
        return std::filesystem::is_regular_file(path, absent) ? std::optional(readText(path, maxSourceBytes))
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

} // namespace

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

bool namesParameters(const std::vector<Kernel>& kernels)
{
    return std::ranges::none_of(kernels, [](const Kernel& kernel) {
        return !kernel.parameters.empty() && kernel.parameters[0].name == "arg0";
    });
}

BuiltProgram buildProgram(const Draft& draft, const BuildOrder& order, Names& names, const Compiler& compiler)
{
    const Experiment& experiment = draft.experiment;
    if (order.sources.empty())
        fail(Cause::Usage, "the experiment names no source", {experiment.path});
    CompilerOptions options = parseCompilerOptions(experiment.options, {experiment.path, 0, 0, "options"});
    std::ranges::move(macrosOf(experiment, names), std::back_inserter(options.macros));
    const std::string& path = order.sources[0];
    Program program{.backend = backendOfFile(path).value_or(defaultBackend),
                    .form = isPrecompiledFile(path) ? Form::Precompiled : Form::Source,
                    .options = options.others};
    if (program.backend != compiler.site().limits.backend)
        fail(Cause::NoDevice,
             concat("this is ", factsOf(program.backend).title, ", which the device '",
                    compiler.device().name, "' does not run"),
             {order.sources[0]});

    BuiltProgram built;
    if (program.form == Form::Precompiled) {
        const auto open = draft.openFiles.find(path);
        program.content = toBytes(isBinaryFile(path)              ? readFile(path, maxBinaryBytes)
                                  : open != draft.openFiles.end() ? open->second
                                                                  : readText(path, maxSourceBytes));
        built.source.files = {path};
    } else {
        built.source = gatherSource(draft, order, options, program);
    }

    frontEndOf(program.backend).build({experiment, order, options, compiler}, std::move(program), built);
    return built;
}

} // namespace ks
