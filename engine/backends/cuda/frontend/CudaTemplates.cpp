#include "engine/backends/cuda/frontend/CudaTemplates.h"

#include "engine/client/compile/MacroGuess.h"
#include "engine/common/base/Memo.h"
#include "engine/common/base/Text.h"
#include "engine/common/source/BuildLog.h"
#include "engine/common/source/Tokens.h"

#include <algorithm>

namespace ks {
namespace {

constexpr std::size_t maxInstancesOfTemplate = 16;

struct TemplateParameter {
    std::string name;
    std::string type; ///< Empty for a type parameter.
    bool hasDefault = false;
};

struct FoundTemplate {
    std::string name;
    std::vector<TemplateParameter> parameters;
};

/// The items between the first '<' of the text and its partner.
std::vector<std::string> angleItems(std::string_view text)
{
    std::vector<std::string> items(1);
    int depth = 0;
    for (const char c : text.substr(std::min(text.find('<'), text.size()))) {
        const int before = std::exchange(depth, depth + (c == '<' || c == '(') - (c == '>' || c == ')'));
        if (depth == 0)
            break;
        if (c == ',' && depth == 1)
            items.emplace_back();
        else if (before > 0)
            items.back() += c;
    }
    return items;
}

std::vector<TemplateParameter> parametersOfTemplate(std::string_view declaration)
{
    std::string code; // without comments
    for (const Token& token : tokenize(declaration.substr(0, 4096)))
        code += concat(token.text, ' ');
    std::vector<TemplateParameter> parameters;
    for (const std::string& item : angleItems(code)) {
        std::vector<std::string> words = splitWords(item.substr(0, item.find('=')));
        std::erase(words, "const");
        if (words.empty())
            continue;
        const bool isType = words[0] == "typename" || words[0] == "class";
        parameters.push_back({words.back(),
                              isType ? "" : words[words.size() - std::min<std::size_t>(2, words.size())],
                              contains(item, "=")});
    }
    return parameters;
}

/// Those of the experiment's own sources; or if these have no kernel, those of their headers.
std::vector<FoundTemplate> findTemplates(const CudaBuilder& builder, const Program& program,
                                         const BuildContext& context, const SourceFiles& source)
{
    std::vector<FoundTemplate> found;
    for (const bool own : {true, false}) {
        bool hasKernels = false;
        for (std::size_t file = 0; file < program.files.size(); ++file) {
            for (const Declaration& declaration : builder.declarations()[file]) {
                if (declaration.role != Declaration::Role::Kernel ||
                    own != (std::ranges::count(context.order.sources, source.files[file]) > 0))
                    continue;
                hasKernels = true;
                FoundTemplate kernel{declaration.scope + declaration.name};
                if (declaration.isTemplate && declaration.bodyBegin > 0)
                    kernel.parameters =
                        parametersOfTemplate(asText(program.files[file]).substr(declaration.begin));
                if (!kernel.parameters.empty() &&
                    std::ranges::count(found, kernel.name, &FoundTemplate::name) == 0)
                    found.push_back(std::move(kernel));
            }
        }
        if (hasKernels)
            break;
    }
    return found;
}

bool isInstanceOf(const std::string& kernel, const FoundTemplate& found)
{
    const std::string base = "::" + kernel.substr(0, kernel.find('<'));
    return contains(kernel, "<") &&
           (base.ends_with("::" + found.name) || ("::" + found.name).ends_with(base));
}

bool hasInstance(const CudaBuild& built, const FoundTemplate& found)
{
    return std::ranges::any_of(built.build->kernels,
                               [&](const Kernel& kernel) { return isInstanceOf(kernel.name, found); });
}

/// The arguments of a use of the template in the project, as far as they are numbers, types or constants.
std::vector<std::string> argumentsInProject(const std::string& name, const std::string& source)
{
    const std::shared_ptr<const Project> project = Project::around(source);
    for (const Project::File* file : project->filesMentioning(name, source)) {
        const std::vector<Token> tokens = tokenize(file->text);
        for (std::size_t k = 0; k + 2 < tokens.size(); ++k) {
            if (tokens[k].text != name || tokens[k + 1].text != "<" || tokens[k + 2].text == "<")
                continue;
            std::vector<std::string> arguments =
                angleItems(std::string_view(file->text).substr(tokens[k].offset, 4096));
            for (std::string& argument : arguments) {
                argument = trimmed(argument);
                if (!parseInteger(argument) && !builtinType(argument, false) && argument != "true" &&
                    argument != "false")
                    argument =
                        lastAssignedValue(argument, std::string_view(file->text).substr(0, tokens[k].offset));
            }
            return arguments;
        }
    }
    return {};
}

struct Instances {
    std::vector<std::string> names;
    std::vector<Diagnostic> notes;
    /// The parameters whose values nothing suggests, by instance.
    std::map<std::string, std::vector<std::string>> unresolved;
};

/// Empty if a parameter's type has no value that could be guessed.
std::string guessInstance(const FoundTemplate& found, const std::string& source,
                          std::vector<std::string>& unresolved)
{
    const std::vector<std::string> known =
        argumentsInProject(found.name.substr(found.name.rfind(':') + 1), source);
    std::vector<std::string> arguments;
    for (const TemplateParameter& parameter : found.parameters) {
        const std::string name = lowered(parameter.name);
        if (arguments.size() < known.size() && !known[arguments.size()].empty()) {
            arguments.push_back(known[arguments.size()]);
        } else if (parameter.hasDefault) {
            break;
        } else if (parameter.type.empty()) {
            arguments.emplace_back(
                contains(name, "ind") || contains(name, "idx") || contains(name, "int") ? "int" : "float");
        } else if (parameter.type == "bool") {
            arguments.emplace_back("false");
        } else if (scalarNamed(parameter.type)) {
            // A one-letter name is usually a number of dimensions or channels.
            arguments.emplace_back(contains(name, "thread") || name == "block_size" || name == "blocksize"
                                       ? "256"
                                   : name.size() == 1 ? "2"
                                                      : "16");
            unresolved.push_back(parameter.name);
        } else {
            return {};
        }
    }
    return concat(found.name, '<', join(arguments, ", "), '>');
}

/// Adds the instance if the program still builds with it, and otherwise says why it does not.
void tryGuessedInstance(CudaBuilder& builder, const FoundTemplate& found, const std::string& source,
                        CudaBuild& best, Instances& instances)
{
    std::vector<std::string> unresolved, names = instances.names;
    const std::string instance = guessInstance(found, source, unresolved);
    if (instance.empty())
        return;
    names.push_back(instance);
    CudaBuild built = builder.build({}, names);
    if (built.build->succeeded && hasInstance(built, found)) {
        best = std::move(built);
        instances.names = std::move(names);
        instances.unresolved[instance] = unresolved;
        instances.notes.push_back({Severity::Note,
                                   {},
                                   concat("the arguments of the template are guessed in ", instance,
                                          "; choose others with --kernel or `kernel`")});
        return;
    }
    const std::vector<Diagnostic> errors = parseBuildLog(built.build->log);
    if (const auto error = std::ranges::find(errors, Severity::Error, &Diagnostic::severity);
        error != errors.end())
        instances.notes.push_back(
            {Severity::Warning, error->place,
             concat("the guessed instance ", instance, " does not build: ", error->message)});
}

CudaBuild findInstances(CudaBuilder& builder, const Program& program,
                        const std::vector<FoundTemplate>& templates, const std::string& source,
                        Instances& instances)
{
    const std::vector<std::string> launched = launchedInstances(allCode(program));
    CudaBuild best = builder.build({}, launched);
    if (!best.build->succeeded)
        return best;
    instances.names = best.program.instances;
    const auto isMissing = [&](const FoundTemplate& found) { return !hasInstance(best, found); };
    const auto isUnresolved = [&](const std::string& name) {
        return std::ranges::count(instances.names, name) == 0;
    };
    if (!best.program.useNvcc && builder.hasHostCode() &&
        (std::ranges::any_of(templates, isMissing) || std::ranges::any_of(launched, isUnresolved))) {
        std::vector<std::string> names = instances.names;
        const std::vector<std::string> reached = builder.kernelsByNvcc();
        for (const FoundTemplate& found : templates) {
            std::size_t count = 0;
            for (const std::string& kernel : reached) {
                if (isInstanceOf(kernel, found) &&
                    std::ranges::count(best.build->kernels, kernel, &Kernel::name) == 0 &&
                    ++count <= maxInstancesOfTemplate)
                    names.push_back(kernel);
            }
        }
        if (CudaBuild wider = builder.build({}, names); wider.build->succeeded) {
            best = std::move(wider);
            instances.names = best.program.instances;
        }
    }
    for (const FoundTemplate& found : templates) {
        if (isMissing(found))
            tryGuessedInstance(builder, found, source, best, instances);
    }
    return best;
}

} // namespace

CudaBuild buildWithInstances(CudaBuilder& builder, const Program& program, const BuildContext& context,
                             BuiltProgram& built)
{
    static Memo<Instances> known(256);
    const std::vector<FoundTemplate> templates = findTemplates(builder, program, context, built.source);
    for (const FoundTemplate& found : templates) {
        KernelTemplate& listed = built.templates.emplace_back(KernelTemplate{found.name});
        std::ranges::transform(found.parameters, std::back_inserter(listed.parameters),
                               &TemplateParameter::name);
    }
    // One build serves all the instances that were found before, as when each kernel of the file runs.
    const std::vector<std::string>& wanted = program.instances;
    const auto remembered = known.find(builder.outline());
    if (!wanted.empty() && (!remembered || std::ranges::any_of(wanted, [&](const std::string& name) {
            return std::ranges::count(remembered->names, name) == 0;
        })))
        return builder.build(wanted);
    Instances instances;
    CudaBuild result;
    if (remembered) {
        instances = *remembered;
        result = builder.build({}, instances.names);
    } else {
        result = findInstances(builder, program, templates, context.order.sources[0], instances);
        // An instance that failed may build after the next edit.
        if (result.build->succeeded &&
            std::ranges::count(instances.notes, Severity::Warning, &Diagnostic::severity) == 0)
            known.put(builder.outline(), instances);
    }
    built.diagnostics = located(instances.notes, built.source);
    for (const auto& [instance, parameters] : instances.unresolved) {
        if (wanted.empty() || std::ranges::count(wanted, instance) > 0)
            std::ranges::copy(parameters, std::back_inserter(built.unresolved));
    }
    return result;
}

} // namespace ks
