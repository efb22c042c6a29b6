#include "engine/client/instrument/MacroExpansion.h"

#include "engine/client/compile/ComputedIncludes.h"
#include "engine/client/syntax/Prelude.h"
#include "engine/client/syntax/TranslationUnit.h"
#include "engine/common/base/Text.h"
#include "engine/common/source/SourceFiles.h"
#include "engine/common/source/Tokens.h"

#include <algorithm>
#include <deque>

namespace ks {
namespace {

constexpr std::size_t maxExpandedTokens = 2'000'000;

struct MacroToken {
    std::string text;
    bool spaced = false;             ///< Punctuation is one token for each character, so this matters.
    std::vector<std::string> hidden; ///< The macros that it came from.
};
using MacroTokens = std::vector<MacroToken>;

struct Macro {
    bool takesArguments = false, isVariadic = false;
    std::vector<std::string> parameters;
    MacroTokens body;
};

MacroToken macroToken(const std::vector<Token>& tokens, std::size_t at)
{
    return {std::string(tokens[at].text),
            at == 0 || tokens[at - 1].offset + tokens[at - 1].text.size() != tokens[at].offset};
}

std::string textOf(const MacroTokens& tokens)
{
    std::string text;
    for (const MacroToken& token : tokens)
        text += (token.spaced && !text.empty() ? " " : "") + token.text;
    return text;
}

class MacroTable {
public:
    /// Takes what follows `#define`. A macro that names itself is left to the compiler, which would
    /// otherwise expand it a second time.
    void define(const std::string& definition)
    {
        const std::string joined = replaced(definition, "\\\n", " ");
        const std::vector<Token> tokens = tokenize(joined);
        if (tokens.empty())
            return;
        Macro macro;
        std::size_t at = 1;
        macro.takesArguments = tokens.size() > 1 && tokens[1].text == "(" && !macroToken(tokens, 1).spaced;
        for (; macro.takesArguments && at < tokens.size() && tokens[at - 1].text != ")"; ++at) {
            if (tokens[at].kind == Token::Kind::Word)
                macro.parameters.emplace_back(tokens[at].text);
            if (tokens[at].text == "." && !std::exchange(macro.isVariadic, true) &&
                tokens[at - 1].kind != Token::Kind::Word)
                macro.parameters.emplace_back("__VA_ARGS__");
        }
        for (; at < tokens.size(); ++at)
            macro.body.push_back(macroToken(tokens, at));
        const std::string name(tokens[0].text);
        m_macros.erase(name);
        if (std::ranges::count(macro.body, name, &MacroToken::text) == 0)
            m_macros[name] = std::move(macro);
    }

    /// `more` adds the next token of the file to the input, for an argument list, and is false at its end.
    MacroTokens expand(std::deque<MacroToken>& input, const std::function<bool()>& more)
    {
        MacroTokens output;
        while (!input.empty()) {
            MacroToken token = std::move(input.front());
            input.pop_front();
            const auto found = m_macros.find(token.text);
            if (found == m_macros.end() || std::ranges::count(token.hidden, token.text) > 0 ||
                (found->second.takesArguments && ((input.empty() && !more()) || input.front().text != "("))) {
                output.push_back(std::move(token));
                continue;
            }
            const Macro& macro = found->second;
            MacroTokens result =
                substitute(macro, macro.takesArguments ? arguments(macro, input, more) : Arguments());
            if ((m_produced += result.size() + 1) > maxExpandedTokens)
                fail(Cause::Usage, "its macros expand to too much code");
            token.hidden.push_back(token.text);
            for (MacroToken& part : result)
                part.hidden.insert(part.hidden.end(), token.hidden.begin(), token.hidden.end());
            if (!input.empty())
                input.front().spaced = true;
            input.insert(input.begin(), result.begin(), result.end());
        }
        return output;
    }

    bool has(std::string_view name) const { return m_macros.contains(name); }

private:
    using Arguments = std::vector<MacroTokens>;

    static Arguments arguments(const Macro& macro, std::deque<MacroToken>& input,
                               const std::function<bool()>& more)
    {
        Arguments all(1);
        input.pop_front();
        for (int depth = 0; !input.empty() || more(); input.pop_front()) {
            const std::string& text = input.front().text;
            depth += text == "(" ? 1 : text == ")" ? -1 : 0;
            if (depth < 0) {
                input.pop_front();
                break;
            }
            if (text == "," && depth == 0 && !(macro.isVariadic && all.size() == macro.parameters.size()))
                all.emplace_back();
            else
                all.back().push_back(input.front());
        }
        all.resize(macro.parameters.size());
        return all;
    }

    MacroTokens substitute(const Macro& macro, const Arguments& given)
    {
        const MacroTokens& body = macro.body;
        const auto pastesAt = [&](std::size_t at) {
            return at + 1 < body.size() && body[at].text == "#" && body[at + 1].text == "#";
        };
        MacroTokens result;
        bool pastes = false, afterArgument = true, afterNothing = false;
        for (std::size_t at = 0; at < body.size(); ++at) {
            if (pastesAt(at)) {
                pastes = !afterNothing;
                ++at;
                continue;
            }
            const bool quotes = body[at].text == "#" && at + 1 < body.size();
            at += quotes;
            const auto parameter = std::ranges::find(macro.parameters, body[at].text);
            const bool isArgument = parameter != macro.parameters.end();
            MacroTokens part = isArgument
                                   ? given[static_cast<std::size_t>(parameter - macro.parameters.begin())]
                                   : MacroTokens{body[at]};
            if (quotes) {
                part = {{concat('"', replaced(replaced(textOf(part), "\\", "\\\\"), "\"", "\\\""), '"')}};
            } else if (isArgument && !pastesAt(at + 1) && !(at >= 2 && pastesAt(at - 2))) {
                std::deque<MacroToken> input(part.begin(), part.end());
                part = expand(input, [] { return false; });
            }
            afterNothing = part.empty() && !pastes;
            if (!part.empty())
                part[0].spaced = part[0].spaced || isArgument || afterArgument;
            if (std::exchange(pastes, false) && !result.empty())
                paste(result, part);
            afterArgument = isArgument;
            result.insert(result.end(), part.begin(), part.end());
        }
        return result;
    }

    /// As in GNU C, `, ## __VA_ARGS__` drops the comma where there are no arguments.
    static void paste(MacroTokens& left, MacroTokens& right)
    {
        if (left.back().text == "," && right.empty())
            left.pop_back();
        else if (left.back().text != "," && !right.empty()) {
            left.back() = {left.back().text + right[0].text, left.back().spaced};
            right.erase(right.begin());
        }
    }

    std::map<std::string, Macro, std::less<>> m_macros;
    std::size_t m_produced = 0;
};

/// The uses of macros in one file.
struct ExpandedFile {
    std::vector<Token> tokens;
    std::map<std::size_t, std::pair<std::size_t, std::string>>
        uses; ///< By offset: the end, and the new text.

    void expandAt(std::size_t first, MacroTable& table)
    {
        const std::size_t offset = tokens[first].offset;
        if (const auto next = uses.lower_bound(offset);
            next != uses.begin() && std::prev(next)->second.first > offset)
            return; // within another's arguments
        std::deque<MacroToken> input = {macroToken(tokens, first)};
        std::size_t last = first;
        bool hasDirective = false;
        const std::string text = textOf(table.expand(input, [&] {
            if (last + 1 == tokens.size())
                return false;
            input.push_back(macroToken(tokens, ++last));
            hasDirective = hasDirective || tokens[last].kind == Token::Kind::Directive;
            return true;
        }));
        if (hasDirective)
            return;
        const auto lines = static_cast<std::size_t>(tokens[last].line - tokens[first].line);
        uses[offset] = {tokens[last].offset + tokens[last].text.size(),
                        concat(' ', text, ' ', std::string(lines, '\n'))};
    }
};

} // namespace

syntax::SourceSet parsedSources(Program program, const std::string& preamble)
{
    program.preamble = concat(preamble, '\n', program.preamble);
    return sourceSetOf(program);
}

Program withMacrosExpanded(Program program, const std::string& preamble)
{
    const syntax::SourceSet sources = parsedSources(program, preamble);
    MacroTable table;
    for (const auto& [name, value] : sources.macros)
        table.define(concat(name, ' ', value));
    for (const Token& token : tokenize(program.preamble)) {
        if (directiveOf(token).name == "define")
            table.define(std::string(directiveOf(token).rest));
    }
    const std::vector<Bytes> texts = program.files;
    std::vector<ExpandedFile> files;
    for (const Bytes& text : texts)
        files.push_back({tokenize(asText(text))});

    const syntax::TranslationUnit unit(sources, syntax::preludeFor(sources.language, {}),
                                       CXTranslationUnit_DetailedPreprocessingRecord |
                                           CXTranslationUnit_SkipFunctionBodies);
    for (const CXCursor& cursor : unit.declarations()) {
        if (cursor.kind != CXCursor_MacroDefinition && cursor.kind != CXCursor_MacroExpansion)
            continue;
        const auto [name, offset] = syntax::fileOffsetOf(syntax::clang().getCursorLocation(cursor));
        const std::size_t number = fileNumberIn(name).value_or(files.size());
        if (number >= files.size())
            continue;
        ExpandedFile& file = files[number];
        const auto next = std::ranges::upper_bound(file.tokens, offset, {}, &Token::offset);
        if (next == file.tokens.begin())
            continue;
        const Token& token = *std::prev(next);
        if (cursor.kind == CXCursor_MacroDefinition)
            table.define(std::string(directiveOf(token).rest));
        else if (token.kind == Token::Kind::Word && table.has(token.text))
            file.expandAt(static_cast<std::size_t>(&token - file.tokens.data()), table);
    }
    for (std::size_t number = 0; number < files.size(); ++number) {
        const std::string_view old = asText(texts[number]);
        std::string text;
        std::size_t done = 0;
        for (const auto& [begin, use] : files[number].uses) {
            if (begin >= done)
                text.append(old.substr(done, begin - done)).append(use.second);
            done = std::max(done, use.first);
        }
        program.files[number] = toBytes(text.append(old.substr(done)));
    }
    return program;
}

} // namespace ks
