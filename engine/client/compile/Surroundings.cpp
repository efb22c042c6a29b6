#include "engine/client/compile/Surroundings.h"

#include "engine/client/compile/Declarations.h"
#include "engine/client/files/Files.h"
#include "engine/common/base/Memo.h"
#include "engine/common/base/Text.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/source/BuildLog.h"
#include "engine/common/source/Tokens.h"

#include <algorithm>
#include <filesystem>

namespace ks {
namespace {

constexpr int maxRepairRounds = 8;
constexpr std::size_t maxIncluders = 2, maxPrefixCandidates = 20;

std::string baseNameOf(const std::string& path)
{
    return std::filesystem::path(path).filename();
}

/// In the order of the errors.
std::vector<std::string> undeclaredNames(const BuiltProgram& built)
{
    std::vector<std::string> names;
    for (const Diagnostic& diagnostic : built.diagnostics) {
        const std::string name =
            diagnostic.severity == Severity::Note ? "" : undeclaredNameIn(diagnostic.message);
        if (!name.empty() && std::ranges::count(names, name) == 0)
            names.push_back(name);
    }
    return names;
}

/// The values of these come from the language or its libraries, and a guess would be wrong.
bool isReservedName(const std::string& name)
{
    return std::ranges::any_of(
        split("__ M_ FLT_ DBL_ HALF_ CL_ CLK_ CUDA_ CUDART_ CU_ FP_ INT8 INT16 INT32 INT64 UINT", ' '),
        [&](const std::string& prefix) { return name.starts_with(prefix); });
}

bool includesFile(const Project::File& file, const std::string& included)
{
    return std::ranges::any_of(tokenize(file.text), [&](const Token& token) {
        const Directive directive = directiveOf(token);
        const std::string name = baseNameOf(included);
        return directive.name == "include" && (contains(directive.rest, concat('"', name, '"')) ||
                                               contains(directive.rest, concat('/', name, '"')) ||
                                               contains(directive.rest, concat(name, '>')));
    });
}

/// The macro whose definition would reach that line, or with `toAvoid` would skip it, by the innermost #if
/// around the line that tests one. Empty if there is none.
std::string macroDecidingLine(std::string_view text, int line, bool toAvoid)
{
    struct Condition {
        std::string macro;
        bool holdsIfDefined;
    };
    std::vector<Condition> open;
    for (const Token& token : tokenize(text)) {
        if (token.line >= line)
            break;
        const Directive directive = directiveOf(token);
        std::vector<Token> words = tokenize(directive.rest);
        const auto erased = std::erase_if(
            words, [](const Token& word) { return word.text == "defined" || contains("()", word.text); });
        const bool negated =
            directive.name == "ifndef" || (!words.empty() && words[0].text == "!" && erased > 0);
        const auto name = std::ranges::find(words, Token::Kind::Word, &Token::kind);
        if (directive.name.starts_with("if"))
            open.push_back({name == words.end() ? "" : std::string(name->text), !negated});
        else if (directive.name == "else" && !open.empty())
            open.back().holdsIfDefined = !open.back().holdsIfDefined;
        else if (directive.name == "endif" && !open.empty())
            open.pop_back();
    }
    std::erase_if(open, [&](const Condition& condition) {
        return condition.macro.empty() || condition.holdsIfDefined == toAvoid;
    });
    return open.empty() ? "" : open.back().macro;
}

class Repairer {
public:
    Repairer(const std::string& source, const std::vector<std::string>& stated, const BuildAttempt& attempt,
             Surroundings known)
        : surroundings(std::move(known)),
          m_source(source),
          m_stated(stated),
          m_attempt(attempt),
          m_built(attempt(surroundings, true))
    {
    }

    Surroundings surroundings;

    BuiltProgram repair()
    {
        bool changed = false;
        for (int round = 0; round < maxRepairRounds && improve(); ++round)
            changed = true;
        return changed && !m_built.succeeded ? m_attempt(surroundings, true) : std::move(m_built);
    }

private:
    const Project& project() { return *(m_project ? m_project : m_project = Project::around(m_source)); }

    std::optional<MacroGuess> fromProject(const std::string& name)
    {
        return macroFromProject(name, project(), m_source, m_built.program.backend);
    }

    bool improve()
    {
        if (m_built.succeeded)
            return m_built.kernels.empty() && m_built.templates.empty() && m_built.unavailable.empty() &&
                   enableKernels();
        if (avoidErrorDirective())
            return true;
        const std::vector<std::string> names = undeclaredNames(m_built);
        return !names.empty() &&
               (useIncluder(names) || enableDefinition(names) || usePrefix(names) || addMacros(names));
    }

    /// Keeps the change if the program builds then, or if some of the names are no longer missing.
    bool tryOut(Surroundings changed, const std::vector<std::string>& names)
    {
        BuiltProgram built = m_attempt(changed, false);
        const std::vector<std::string> left = undeclaredNames(built);
        const bool isBetter =
            built.succeeded || (!left.empty() && std::ranges::any_of(names, [&](const std::string& name) {
                return std::ranges::count(left, name) == 0;
            }));
        if (isBetter) {
            surroundings = std::move(changed);
            m_built = std::move(built);
        }
        return isBetter;
    }

    /// An includer may itself be a fragment, so the search goes on from it.
    bool useIncluder(const std::vector<std::string>& names)
    {
        const std::string inner = surroundings.includer.empty() ? m_source : surroundings.includer;
        if (!m_tried.insert("includer of " + inner).second)
            return false;
        std::size_t tried = 0;
        for (const Project::File* file :
             project().filesMentioning(std::filesystem::path(inner).stem().string(), inner)) {
            if (backendOfFile(file->path) != backendOfFile(m_source) ||
                m_built.source.texts.contains(file->path) || !includesFile(*file, inner) ||
                ++tried > maxIncluders)
                continue;
            Surroundings changed = surroundings;
            changed.includer = file->path;
            if (tryOut(changed, names))
                return true;
        }
        return false;
    }

    /// Hosts often join a file of types and helpers with the kernel's before they compile it.
    bool usePrefix(const std::vector<std::string>& names)
    {
        for (const std::string& name : names) {
            std::vector<const Project::File*> files = project().filesMentioning(name, m_source);
            files.resize(std::min(files.size(), maxPrefixCandidates));
            for (const Project::File* file : files) {
                const bool isKernelCode =
                    backendOfFile(file->path) == backendOfFile(m_source) || extensionOf(file->path) == ".h";
                if (!isKernelCode || m_built.source.texts.contains(file->path) || !isLibraryOf(*file, name) ||
                    !m_tried.insert(file->path).second)
                    continue;
                Surroundings changed = surroundings;
                changed.prefixes.insert(changed.prefixes.begin(), file->path);
                if (tryOut(changed, names))
                    return true;
            }
        }
        return false;
    }

    /// Whether the file has no kernels of its own, and defines that function or type.
    static bool isLibraryOf(const Project::File& file, const std::string& name)
    {
        bool defines = false;
        for (const Declaration& declaration : findDeclarations(file.text)) {
            if (declaration.role == Declaration::Role::Kernel)
                return false;
            const std::string_view text =
                std::string_view(file.text).substr(declaration.begin, declaration.end - declaration.begin);
            defines = defines || (declaration.name == name && declaration.bodyBegin > 0) ||
                      (declaration.bodyBegin == 0 && declaration.name.empty() && mentions(text, name) &&
                       (declaration.role != Declaration::Role::Host || text.starts_with("__constant")));
        }
        return defines;
    }

    bool addMacros(const std::vector<std::string>& names)
    {
        const std::size_t before = surroundings.macros.size();
        for (const std::string& name : names) {
            if ((isReservedName(name) && !isGivenByHost(name)) || isMisspelt(name) ||
                !m_tried.insert(name).second)
                continue;
            std::optional<MacroGuess> guess = fromProject(name);
            if (guess || (guess = macroFromUse(name, m_built.source.text + valuesSoFar())))
                surroundings.macros.push_back(*guess);
        }
        if (surroundings.macros.size() == before)
            return false;
        m_built = m_attempt(surroundings, false);
        return true;
    }

    bool isGivenByHost(const std::string& name)
    {
        return !project().filesMentioning("-D" + name, m_source).empty();
    }

    std::string valuesSoFar() const
    {
        std::string text;
        for (const MacroGuess& macro : surroundings.macros)
            text += concat("; ", macro.value, " ; ;");
        return text;
    }

    /// Whether the name is nearly that of a macro which exists, and the project does not know it.
    bool isMisspelt(const std::string& name)
    {
        std::vector<std::string> known = m_stated;
        for (const Token& token : tokenize(m_built.source.text)) {
            if (const Directive directive = directiveOf(token); directive.name == "define")
                known.emplace_back(directive.rest.substr(0, directive.rest.find_first_of(" \t(")));
        }
        // TILE_X and TILE_Y are siblings, not misspellings.
        std::erase_if(known, [&](const std::string& other) {
            return other.size() == name.size() &&
                   other.substr(0, name.size() - 1) == name.substr(0, name.size() - 1);
        });
        return name.size() > 3 && !didYouMean(name, known).empty() && !fromProject(name);
    }

    bool enableKernels()
    {
        const std::string& text = m_built.source.texts.at(m_source);
        const std::vector<Declaration> declarations = findDeclarations(text);
        const auto kernel = std::ranges::find(declarations, Declaration::Role::Kernel, &Declaration::role);
        if (kernel == declarations.end())
            return false;
        const std::string guard = macroDecidingLine(text, kernel->firstLine, false);
        return enableDefinition({guard}) || define({guard, "1"});
    }

    /// The source may define a name itself, in branches among which the host chooses.
    bool enableDefinition(const std::vector<std::string>& names)
    {
        const std::string text = m_built.source.texts.at(m_source);
        for (const Token& token : tokenize(text)) {
            const Directive directive = directiveOf(token);
            const std::string_view name = directive.rest.substr(0, directive.rest.find_first_of(" \t("));
            if (directive.name == "define" && std::ranges::count(names, name) > 0 &&
                m_tried.insert(concat("branch of ", name)).second)
                return define({macroDecidingLine(text, token.line, false), "1", {}, true});
        }
        return false;
    }

    /// A file may insist on a macro with #error.
    bool avoidErrorDirective()
    {
        for (const Diagnostic& error : std::vector(m_built.diagnostics)) {
            const std::vector<Token> line = tokenize(m_built.source.lineAt(error.place));
            if (error.severity != Severity::Error || line.empty() || directiveOf(line[0]).name != "error")
                continue;
            const std::string name =
                macroDecidingLine(m_built.source.texts.at(error.place.file), error.place.line, true);
            if (name.empty())
                continue;
            const MacroGuess flag{name, "1", {}, true};
            return define(fromProject(name).value_or(macroFromUse(name, m_built.source.text).value_or(flag)));
        }
        return false;
    }

    bool define(const MacroGuess& macro)
    {
        if (macro.name.empty() || macro.name.starts_with("cl_") || isReservedName(macro.name) ||
            std::ranges::count(m_stated, macro.name) > 0 || !m_tried.insert(macro.name).second)
            return false;
        surroundings.macros.push_back(macro);
        m_built = m_attempt(surroundings, false);
        return true;
    }

    const std::string& m_source;
    const std::vector<std::string>& m_stated;
    const BuildAttempt& m_attempt;
    BuiltProgram m_built;
    std::shared_ptr<const Project> m_project;
    std::set<std::string> m_tried;
};

void reportSurroundings(const Surroundings& surroundings, const std::string& source, BuiltProgram& built)
{
    const auto shown = [&](const std::string& path) {
        return std::filesystem::path(path)
            .lexically_relative(std::filesystem::path(source).parent_path())
            .string();
    };
    const auto note = [&](std::string message) {
        built.diagnostics.push_back({Severity::Note, {source}, std::move(message)});
    };
    if (!surroundings.includer.empty())
        note(concat("built as a part of ", shown(surroundings.includer), ", which includes it"));
    for (const std::string& prefix : surroundings.prefixes)
        note(concat("built after ", shown(prefix), ", which declares names that it uses"));
    for (const MacroGuess& macro : surroundings.macros) {
        built.guessedMacros.push_back({macro.name, {macro.value, macro.evidence}});
        if (macro.arbitrary)
            built.unresolved.push_back(macro.name);
        note(concat("the macro ", macro.name, " is not defined, and is guessed to be ",
                    macro.value.empty() ? "empty" : macro.value.substr(0, 60),
                    macro.evidence.file.empty()
                        ? ""
                        : concat(" as in ", shown(macro.evidence.file), ':', macro.evidence.line),
                    "; set it with -D or in [defines]"));
    }
    std::vector<std::string> missing;
    for (const std::string& name : built.succeeded ? std::vector<std::string>() : undeclaredNames(built)) {
        if (name != lowered(name) && !isReservedName(name))
            missing.push_back(name);
    }
    // Clang only warns of a call to an undeclared name, and its errors are then about the consequences.
    const auto first = std::ranges::find(built.diagnostics, Severity::Error, &Diagnostic::severity);
    if (!missing.empty() && first != built.diagnostics.end() && undeclaredNameIn(first->message).empty())
        built.diagnostics.insert(
            built.diagnostics.begin(),
            {Severity::Error,
             {source},
             concat(
                 "nothing defines ", join(missing, ", "),
                 "; if the host program does, give the same with -D, in [defines] or as a further source")});
    built.unresolved.insert(built.unresolved.end(), missing.begin(), missing.end());
}

} // namespace

BuiltProgram buildInSurroundings(const std::string& source, const std::string& identity,
                                 const std::vector<std::string>& stated, const BuildAttempt& attempt)
{
    static Memo<Surroundings> remembered(256);
    const auto known = remembered.find(identity);
    Repairer repairer(source, stated, attempt, known ? *known : Surroundings());
    BuiltProgram built = repairer.repair();
    Surroundings& found = repairer.surroundings;
    // An edit may have removed the last use of a macro.
    const std::vector<MacroGuess> all = found.macros;
    std::erase_if(found.macros, [&](const MacroGuess& macro) {
        const std::string name = macro.name.substr(0, macro.name.find('('));
        return std::ranges::none_of(built.source.texts,
                                    [&](const auto& file) { return mentions(file.second, name); }) &&
               std::ranges::none_of(all,
                                    [&](const MacroGuess& other) { return mentions(other.value, name); }) &&
               !contains(built.source.text, "##");
    });
    if (built.succeeded && (known || !found.empty()))
        remembered.put(identity, found);
    reportSurroundings(found, source, built);
    return built;
}

} // namespace ks
