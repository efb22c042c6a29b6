#include "engine/client/compile/MacroGuess.h"

#include "engine/common/base/Text.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/source/Tokens.h"
#include "engine/common/values/Type.h"

#include <algorithm>

namespace ks {
namespace {

constexpr std::size_t maxConsultedFiles = 40;

bool isAmong(std::string_view word, std::string_view words)
{
    return !word.empty() && contains(concat(' ', words, ' '), concat(' ', word, ' '));
}

bool isUpperCase(std::string_view name)
{
    return name != lowered(name) && std::ranges::none_of(name, [](char c) { return c >= 'a' && c <= 'z'; });
}

/// A number, or the name of a type that kernels have.
bool isPlainValue(std::string_view word)
{
    return !word.empty() &&
           (isDigit(word[0]) || builtinType(word, true) || word == "true" || word == "false");
}

std::string_view valueAtStart(std::string_view text)
{
    const auto end = std::ranges::find_if(text, [](char c) { return !isWordCharacter(c) && c != '.'; });
    return {text.begin(), end};
}

/// A macro's body on one line, without comments.
std::string bodyOnOneLine(std::string_view body)
{
    std::string text;
    std::size_t end = 0;
    const std::string line = concat("; ", body); // so that a leading # starts no directive
    for (const Token& token : tokenize(line)) {
        if (token.offset > 0)
            text += concat(token.offset > end && !text.empty() ? " " : "", token.text);
        end = token.offset + token.text.size();
    }
    return text;
}

std::optional<MacroGuess> fromDefinition(const std::string& name, const Project::File& file)
{
    // Of several definitions, the last is usually the default, under #else.
    std::optional<MacroGuess> last;
    const std::vector<Token> tokens = tokenize(file.text);
    for (std::size_t k = 0; k < tokens.size(); ++k) {
        const Place place{file.path, tokens[k].line};
        const Directive directive = directiveOf(tokens[k]);
        if (directive.name == "define" && valueAtStart(directive.rest) == name) {
            const bool takesArguments = directive.rest.substr(name.size()).starts_with('(');
            const std::size_t end = takesArguments ? directive.rest.find(')') + 1 : name.size();
            last = MacroGuess{replaced(std::string(directive.rest.substr(0, end)), " ", ""),
                              bodyOnOneLine(directive.rest.substr(end)), place};
        }
        if (k >= 2 && tokens[k].text == name && tokens[k - 2].text == "typedef" &&
            isPlainValue(tokens[k - 1].text))
            last = MacroGuess{name, std::string(tokens[k - 1].text), place};
    }
    return last;
}

/// In the host's strings and scripts: -DNAME=4, "#define NAME 4", "NAME": [4, 8], ["NAME"] = 4, or NAME = 4.
std::optional<MacroGuess> fromHostCode(const std::string& name, const Project::File& file)
{
    const std::string_view text = file.text;
    for (std::size_t at = 0; (at = text.find(name, at)) != std::string_view::npos; ++at) {
        const std::string_view before = text.substr(0, at);
        std::string_view after = text.substr(at + name.size());
        const bool isOption =
            before.ends_with("-D") || before.ends_with("-D ") || before.ends_with("define ");
        const bool isKey = before.ends_with('"') || before.ends_with('\'');
        if (after.empty() || isWordCharacter(after[0]) ||
            (!isOption && !isKey && (!isUpperCase(name) || (at > 0 && isWordCharacter(before.back())))))
            continue;
        const std::string_view gap = after.substr(0, after.find_first_not_of(" \t\"']=:[("));
        const std::string_view value = valueAtStart(after.substr(gap.size()));
        const bool assigns = (contains(gap, "=") && !contains(gap, "==")) || (isKey && contains(gap, ":"));
        if (isPlainValue(value) && (assigns || before.ends_with("define ")) && (isOption || value != "0"))
            return MacroGuess{name,
                              std::string(value),
                              {file.path, static_cast<int>(std::ranges::count(before, '\n')) + 1}};
    }
    return std::nullopt;
}

/// A project with kernels for several back ends may define one macro for each.
bool suitsBackend(const std::string& value, Backend backend)
{
    const auto isWordOf = [](Backend owner, std::string_view word) {
        return isAmong(word, factsOf(owner).vocabulary.functions) ||
               isAmong(word, factsOf(owner).vocabulary.keywords);
    };
    return std::ranges::none_of(tokenize(value), [&](const Token& token) {
        return !isWordOf(backend, token.text) &&
               std::ranges::any_of(allBackends, [&](Backend other) { return isWordOf(other, token.text); });
    });
}

/// With the bodies of macros in place of their definitions.
std::vector<Token> codeTokens(std::string_view code)
{
    std::vector<Token> tokens;
    for (const Token& token : tokenize(code)) {
        if (const Directive directive = directiveOf(token); directive.name == "define") {
            const std::vector<Token> body = tokenize(directive.rest);
            tokens.insert(tokens.end(), body.begin() + !body.empty(), body.end());
        }
        tokens.push_back(token);
    }
    return tokens;
}

} // namespace

std::optional<MacroGuess> macroFromText(const std::string& name, const Project::File& file)
{
    const std::optional<MacroGuess> defined = fromDefinition(name, file);
    return defined ? defined : fromHostCode(name, file);
}

std::optional<MacroGuess> macroFromProject(const std::string& name, const Project& project,
                                           const std::string& from, Backend backend)
{
    std::vector<const Project::File*> files = project.filesMentioning(name, from);
    files.resize(std::min(files.size(), maxConsultedFiles));
    for (const Project::File* file : files) {
        if (auto guess = file->path == from ? std::nullopt : macroFromText(name, *file);
            guess && suitsBackend(guess->value, backend))
            return guess;
    }
    return std::nullopt;
}

std::optional<MacroGuess> macroFromUse(const std::string& name, std::string_view code)
{
    const std::vector<Token> tokens = codeTokens(code);
    bool isUsed = false, isType = false, isSize = false;
    for (std::size_t k = 1; k + 2 < tokens.size(); ++k) {
        if (tokens[k].text != name)
            continue;
        isUsed = true;
        const std::string_view before = tokens[k - 1].text, after = tokens[k + 1].text;
        if (after == "(" || after == "[" || after == "." || (after == "=" && tokens[k + 2].text != "="))
            return std::nullopt;
        isType =
            isType || tokens[k + 1].kind == Token::Kind::Word ||
            (after == "*" && (isAmong(before, "const global __global local __local constant __constant") ||
                              isAmong(tokens[k + 2].text, ") const restrict __restrict__")));
        isSize = isSize || (before == "[" && after == "]") || before == "<" ||
                 (before == "=" && k > 1 && tokens[k - 2].text == ">");
    }
    const std::string lower = lowered(name);
    const bool namesType = lower.ends_with("type") || lower.ends_with("_t") || lower.starts_with("real");
    // Kernel Tuner's block_size_x and DeepCL's gInputSize are macros too.
    const bool namesMacro = isUpperCase(name) || lower.starts_with("block_size") ||
                            lower.starts_with("tile_size") ||
                            (name.size() > 3 && name[0] == 'g' && isUpperCase(name.substr(1, 1)));
    if (isType && (namesMacro || namesType))
        return MacroGuess{name, contains(lower, "ind") || contains(lower, "idx") || contains(lower, "size") ||
                                        contains(lower, "int")
                                    ? "int"
                                    : "float"};
    if (isType || !namesMacro || !isUsed)
        return std::nullopt;
    return MacroGuess{name, "16", {}, !isSize};
}

std::string lastAssignedValue(std::string_view name, std::string_view text)
{
    const std::vector<Token> tokens = tokenize(text);
    for (std::size_t k = tokens.size(); k-- > 0;) {
        if (k + 3 < tokens.size() && tokens[k].text == name && tokens[k + 1].text == "=" &&
            isPlainValue(tokens[k + 2].text) && isAmong(tokens[k + 3].text, "; ,"))
            return std::string(tokens[k + 2].text);
    }
    return {};
}

} // namespace ks
