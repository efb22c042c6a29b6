#include "engine/common/source/EmbeddedSource.h"

#include "engine/common/base/Text.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/source/Tokens.h"

#include <algorithm>

namespace ks {
namespace {

std::optional<Backend> backendOfQualifier(std::string_view word, std::string_view next)
{
    for (const Backend backend : allBackends) {
        const std::string_view qualifier = factsOf(backend).kernelQualifier;
        // OpenCL's qualifier may be written without its underscores, but then it is also a common name.
        if (word == qualifier || (word == qualifier.substr(2) && (next == "void" || next == "__attribute__")))
            return backend;
    }
    return std::nullopt;
}

/// Comments and literals do not count, and neither do macros' definitions.
std::optional<Backend> backendOfTokens(const std::vector<Token>& tokens)
{
    for (std::size_t k = 0; k + 1 < tokens.size(); ++k) {
        if (const auto backend = backendOfQualifier(tokens[k].text, tokens[k + 1].text))
            return backend;
    }
    return std::nullopt;
}

std::string onlyLineEnds(std::string text)
{
    std::ranges::replace_if(text, [](char c) { return c != '\n'; }, ' ');
    return text;
}

/// What the literal holds, padded at the front so that it keeps its column.
std::string literalContent(std::string_view literal)
{
    if (literal.starts_with("R\"")) {
        const std::size_t open = literal.find('(') + 1, close = literal.rfind(')');
        return close == std::string_view::npos || close < open
                   ? ""
                   : std::string(open, ' ').append(literal.substr(open, close - open));
    }
    std::string content = " ";
    for (std::size_t at = 1; at + 1 < literal.size(); ++at) {
        const bool escaped = literal[at] == '\\';
        const char c = literal[at += escaped];
        if (!escaped || c != '\n')
            content += !escaped ? c : c == 'n' ? '\n' : c == 't' || c == 'r' ? ' ' : c;
    }
    return content;
}

bool isString(const Token& token)
{
    return token.kind == Token::Kind::Literal &&
           (token.text.starts_with('"') || token.text.starts_with("R\""));
}

/// Each run of adjacent literals is one string. Those that are no code, such as messages, are left out.
std::string fromLiterals(const std::vector<Token>& tokens)
{
    std::string code;
    int line = 1;
    for (auto first = tokens.begin();
         (first = std::find_if(first, tokens.end(), isString)) != tokens.end();) {
        const auto last = std::find_if_not(first, tokens.end(), isString);
        std::string part;
        int partLine = line;
        for (auto token = first; token != last; ++token) {
            const bool startsLine = token == first || part.ends_with('\n');
            for (; startsLine && partLine < token->line; ++partLine)
                part += '\n';
            const std::string content = literalContent(token->text);
            part += startsLine ? content : content.substr(content.starts_with(' '));
            partLine += static_cast<int>(std::ranges::count(content, '\n'));
        }
        if (backendOfTokens(tokenize(part)) ||
            (first->text.starts_with('R') && (contains(part, "#define") || contains(part, ";\n")))) {
            code += part;
            line = partLine;
        }
        first = last;
    }
    return code;
}

/// Takes off STRINGIFY( … ), or any macro that encloses whole kernels, where the file does not define it.
std::string withoutStringifier(std::string text, const std::vector<Token>& tokens)
{
    const auto open = std::ranges::find(tokens, "(", &Token::text);
    if (open == tokens.begin() || open == tokens.end())
        return text;
    auto close = open;
    for (int depth = 0; close != tokens.end() && (depth += (close->text == "(") - (close->text == ")")) > 0;)
        ++close;
    if (close == tokens.end() || tokens.end() - close > 2 || !backendOfTokens({open, close}) ||
        (contains(text, concat("define ", (open - 1)->text)) && !contains(lowered((open - 1)->text), "str")))
        return text;
    return onlyLineEnds(text.substr(0, open->offset + 1)) +
           text.substr(open->offset + 1, close->offset - open->offset - 1);
}

/// A script's strings between triple quotes, as Python has them.
std::string fromTripleQuotes(std::string_view text)
{
    std::string code;
    for (std::size_t done = 0, open = 0, close = 0;
         (open = text.find("\"\"\"", done)) != std::string_view::npos &&
         (close = text.find("\"\"\"", open + 3)) != std::string_view::npos;
         done = close + 3) {
        const std::string inside(text.substr(open + 3, close - open - 3));
        code += onlyLineEnds(std::string(text.substr(done, open + 3 - done))) +
                (backendOfTokens(tokenize(inside)) ? inside : onlyLineEnds(inside)) + "   ";
    }
    return code;
}

} // namespace

std::string unwrappedSource(std::string text)
{
    if (std::string code = fromTripleQuotes(text); !trimmed(code).empty())
        return code;
    const std::vector<Token> tokens = tokenize(text);
    if (backendOfTokens(tokens))
        return withoutStringifier(text, tokens);
    std::string code = fromLiterals(tokens);
    const bool isOneString = !tokens.empty() && tokens[0].text.starts_with("R\"");
    return isOneString || backendOfTokens(tokenize(code)) ? code : text;
}

std::optional<Backend> backendOfText(std::string_view text)
{
    return backendOfTokens(tokenize(unwrappedSource(std::string(text))));
}

} // namespace ks
