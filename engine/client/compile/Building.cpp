#include "engine/client/compile/Building.h"

#include "engine/client/compile/CompileCommands.h"
#include "engine/client/compile/ComputedIncludes.h"
#include "engine/client/compile/Declarations.h"
#include "engine/client/compile/FrontEnd.h"
#include "engine/client/compile/SourceGathering.h"
#include "engine/client/compile/Surroundings.h"
#include "engine/client/experiment/ExperimentFile.h"
#include "engine/client/files/Files.h"
#include "engine/common/base/Text.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/source/BuildLog.h"
#include "engine/common/source/Tokens.h"

#include <algorithm>
#include <filesystem>

namespace ks {
namespace {

constexpr std::uint64_t maxBinaryBytes = 1 << 30;

std::optional<std::string> readSource(const Draft& draft, const std::string& path)
{
    if (const auto open = draft.openFiles.find(path); open != draft.openFiles.end())
        return open->second;
    std::error_code absent;
    return std::filesystem::is_regular_file(path, absent) ? std::optional(readText(path, maxSourceBytes))
                                                          : std::nullopt;
}

/// Macros that a driver's option string cannot carry go into the preamble.
void addMacros(Program& program, const CompilerOptions& options)
{
    std::map<std::string, std::string> macros; // a later one replaces an earlier
    for (const auto& [name, value] : options.macros) {
        if (!isIdentifier(name.substr(0, name.find('('))) || contains(name + value, "\n"))
            fail(Cause::Usage,
                 concat("'", name, "' cannot be a macro: its name is an identifier, and its value one line"));
        macros[name] = value;
    }
    for (const auto& [name, value] : macros) {
        if (!value.starts_with('"') && (factsOf(program.backend).has(DriverId::Role::Compiler) ||
                                        (isPlainWord(name + value) && !value.empty())))
            program.options.push_back(concat("-D", name, '=', value));
        else
            program.preamble += concat("#define ", name, ' ', value, '\n');
    }
}

/// The experiment's own options come later, and so win.
void addCompileCommand(CompilerOptions& options, const std::string& source, std::vector<Diagnostic>& notes)
{
    const std::optional<CompileCommand> command = compileCommandOf(source);
    if (!command)
        return;
    const CompilerOptions& taken = command->options;
    options.macros.insert(options.macros.begin(), taken.macros.begin(), taken.macros.end());
    options.includeDirs.insert(options.includeDirs.end(), taken.includeDirs.begin(), taken.includeDirs.end());
    if (!contains(join(options.others, " "), "std="))
        options.others.insert(options.others.end(), taken.others.begin(), taken.others.end());
    notes.push_back(
        {Severity::Note,
         {source},
         concat("took ", counted(taken.macros.size(), "macro"), " and ",
                counted(taken.includeDirs.size(), "include folder"), " from ", command->database)});
}

class SourceBuilder {
public:
    SourceBuilder(const Draft& draft, const BuildOrder& order, CompilerOptions options,
                  const Compiler& compiler)
        : m_draft(draft),
          m_order(order),
          m_options(std::move(options)),
          m_compiler(compiler),
          m_frontEnd(frontEndOf(compiler.site().limits.backend))
    {
    }

    BuiltProgram operator()(const Surroundings& surroundings, bool thorough) const
    {
        std::vector<Diagnostic> notes;
        CompilerOptions options = m_options;
        std::vector<std::string> sources = surroundings.prefixes;
        for (const std::string& header : options.forcedIncludes)
            sources.push_back(absolutePath(header, m_draft.experiment.folder));
        sources.push_back(surroundings.includer.empty() ? m_order.sources[0] : surroundings.includer);
        addCompileCommand(options, sources.back(), notes);
        sources.insert(sources.end(), m_order.sources.begin() + 1, m_order.sources.end());
        for (const MacroGuess& macro : surroundings.macros)
            options.macros.emplace(options.macros.begin(), macro.name, macro.value);

        Program program{.backend = m_compiler.site().limits.backend, .options = options.others};
        addMacros(program, options);
        BuiltProgram built;
        built.source = gatherSources(m_order.sources[0], sources, lookup(options, notes), program);
        // A reference that ignores a tunable is built, and run, once for a whole tuning.
        if (m_order.isReference)
            dropUnusedMacros(program.options, built.source.text);
        m_frontEnd.build({m_draft.experiment, m_order, options, m_compiler, thorough}, std::move(program),
                         built);
        markOwnKernels(built);
        if (!options.dropped.empty())
            notes.push_back({Severity::Note,
                             {m_draft.experiment.path, 0, 0, "options"},
                             "these options do not affect the kernel's code, and are ignored: " +
                                 join(options.dropped, " ")});
        std::ranges::move(notes, std::back_inserter(built.diagnostics));
        return built;
    }

private:
    SourceLookup lookup(const CompilerOptions& options, std::vector<Diagnostic>& notes) const
    {
        std::vector<std::string> folders = m_draft.experiment.includeDirs;
        for (const std::string& folder : options.includeDirs)
            folders.push_back(absolutePath(folder, m_draft.experiment.folder));
        std::erase_if(folders, m_frontEnd.isSystemFolder);
        const auto findInProject =
            [this, &notes, noted = std::make_shared<std::set<std::string>>()](const ForeignInclude& include) {
                if (m_frontEnd.isSystemHeader(include.name))
                    return std::string();
                std::string path =
                    Project::around(m_order.sources[0])->findHeader(include.name, include.place.file);
                if (!path.empty() && noted->insert(path).second)
                    notes.push_back({Severity::Note, include.place,
                                     concat("found ", include.name, " in the project, at ",
                                            std::filesystem::path(path)
                                                .lexically_relative(projectRootOf(m_order.sources[0]))
                                                .string())});
                return path;
            };
        return {folders, [this](const std::string& path) { return readSource(m_draft, path); }, findInProject,
                expandedIncludes};
    }

    /// Kernels that a header or an includer brings along are not those of the file.
    void markOwnKernels(BuiltProgram& built) const
    {
        const auto isOwn = [&](const std::string& name) {
            const std::string qualified = name.substr(0, name.find('<'));
            return std::ranges::any_of(m_order.sources, [&](const std::string& path) {
                return mentions(built.source.texts.at(path), qualified.substr(qualified.rfind(':') + 1));
            });
        };
        for (const Kernel& kernel : built.kernels)
            built.ownKernels.push_back(kernel.name);
        for (const auto& [name, need] : built.unavailable)
            built.ownKernels.push_back(name);
        if (std::ranges::any_of(built.ownKernels, isOwn) || !built.templates.empty())
            std::erase_if(built.ownKernels, std::not_fn(isOwn));
    }

    const Draft& m_draft;
    const BuildOrder& m_order;
    CompilerOptions m_options;
    const Compiler& m_compiler;
    const FrontEnd& m_frontEnd;
};

BuiltProgram loadPrecompiled(const Draft& draft, const BuildOrder& order, const CompilerOptions& options,
                             const Compiler& compiler)
{
    const std::string& path = order.sources[0];
    const auto text = isBinaryFile(path) ? std::nullopt : readSource(draft, path);
    Program program{.backend = compiler.site().limits.backend,
                    .form = Program::Form::Precompiled,
                    .content = toBytes(text ? *text : readFile(path, maxBinaryBytes)),
                    .options = options.others};
    BuiltProgram built;
    built.source.files = {path};
    frontEndOf(program.backend).build({draft.experiment, order, options, compiler}, program, built);
    built.named = std::ranges::none_of(built.kernels, [](const Kernel& kernel) {
        return !kernel.parameters.empty() && kernel.parameters[0].name == "arg0";
    });
    for (const Kernel& kernel : built.kernels)
        built.ownKernels.push_back(kernel.name);
    return built;
}

} // namespace

BuiltProgram buildProgram(const Draft& draft, const BuildOrder& order, Names& names, const Compiler& compiler)
{
    const Experiment& experiment = draft.experiment;
    if (order.sources.empty())
        fail(Cause::Usage, "the experiment names no source", {experiment.path});
    CompilerOptions options = parseCompilerOptions(experiment.options, {experiment.path, 0, 0, "options"});
    std::ranges::move(macrosOf(experiment, names), std::back_inserter(options.macros));
    const std::string& path = order.sources[0];
    if (const Backend backend = backendOfSource(path); backend != compiler.site().limits.backend)
        fail(Cause::NoDevice,
             concat("this is ", factsOf(backend).title, ", which the device '", compiler.device().name,
                    "' does not run"),
             {path});
    if (isPrecompiledFile(path))
        return loadPrecompiled(draft, order, options, compiler);

    std::vector<std::string> stated;
    for (const auto& [name, value] : options.macros)
        stated.push_back(name);
    const std::string text = readSource(draft, path).value_or("");
    const std::string identity = concat(join(order.sources, "\n"), '\n', join(stated, " "), '\n',
                                        experiment.options, '\n', join(experiment.includeDirs, "\n"),
                                        compiler.device().name, outlineHash(text, findDeclarations(text)));
    return buildInSurroundings(path, identity, stated,
                               SourceBuilder(draft, order, std::move(options), compiler));
}

void takeBuild(BuiltProgram& built, const Program& program, const Build& build)
{
    built.program = program;
    built.key = program.key;
    built.compiler = build.compiler;
    built.architecture = build.architecture;
    built.succeeded = build.succeeded;
    built.kernels = build.kernels;
    std::vector<Diagnostic> diagnostics = parseBuildLog(build.log);
    if (!build.succeeded && std::ranges::count(diagnostics, Severity::Error, &Diagnostic::severity) == 0)
        diagnostics.push_back({Severity::Error,
                               {},
                               trimmed(build.log).empty() ? "the compiler failed and did not say why"
                                                          : std::string(trimmed(build.log).substr(0, 2000))});
    built.diagnostics = located(std::move(diagnostics), built.source);
}

std::string kernelToChoose(const BuiltProgram& built, const std::string& name, const Place& place)
{
    const std::string wanted = name.empty() && built.ownKernels.size() == 1 ? built.ownKernels[0] : name;
    for (const auto& [kernel, need] : built.unavailable) {
        if (kernel == wanted || (wanted.empty() && built.kernels.empty()))
            fail(Cause::NoDevice,
                 concat("the kernel '", kernel, "' needs ", need, ", which the device lacks"), place);
    }
    for (const KernelTemplate& found : built.templates) {
        const auto isInstance = [&](const Kernel& kernel) {
            return kernel.name.starts_with(found.name + '<');
        };
        if ((found.name == wanted || (wanted.empty() && built.ownKernels.empty())) &&
            std::ranges::none_of(built.kernels, isInstance))
            fail(Cause::Usage,
                 concat("'", found.name,
                        "' is a template; choose an instance with --kernel or `kernel`, as in \"", found.name,
                        '<', join(found.parameters, ", "), ">\""),
                 place);
    }
    return wanted;
}

} // namespace ks
