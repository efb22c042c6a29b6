#include "engine/common/source/Tokens.h"

#include "engine/common/base/Text.h"

#include <algorithm>

namespace ks {
namespace {

std::size_t after(std::string_view text, std::string_view closer, std::size_t from)
{
    const std::size_t found = text.find(closer, from);
    return found == std::string_view::npos ? text.size() : found + closer.size();
}

/// These take the text from the token's start on, and give its length.
std::size_t quotedLength(std::string_view text)
{
    std::size_t at = 1;
    while (at < text.size() && text[at] != text[0] && text[at] != '\n')
        at += text[at] == '\\' ? 2U : 1U;
    return std::min(at < text.size() && text[at] == text[0] ? at + 1 : at, text.size());
}

std::size_t commentLength(std::string_view text)
{
    if (text.starts_with("/*"))
        return after(text, "*/", 2);
    std::size_t at = 0;
    for (; text.starts_with("//") && at < text.size() && (text[at] != '\n' || text[at - 1] == '\\'); ++at) {
    }
    return at;
}

std::size_t directiveLength(std::string_view text)
{
    std::size_t at = 1;
    while (at < text.size() && (text[at] != '\n' || text[at - 1] == '\\'))
        at += text[at] == '"' ? quotedLength(text.substr(at))
                              : std::max<std::size_t>(commentLength(text.substr(at)), 1);
    return at;
}

std::size_t wordLength(std::string_view text)
{
    const bool number = !text.empty() && isDigit(text[0]);
    std::size_t at = 0;
    while (at < text.size() &&
           (isWordCharacter(text[at]) || (number && (text[at] == '\'' || text[at] == '.'))))
        ++at;
    return at;
}

std::size_t rawStringLength(std::string_view text)
{
    const std::size_t open = text.substr(0, 20).find('(');
    return open == std::string_view::npos ? 1 : after(text, concat(')', text.substr(2, open - 2), '"'), open);
}

} // namespace

std::vector<Token> tokenize(std::string_view text)
{
    std::vector<Token> tokens;
    int line = 1;
    bool lineStart = true;
    for (std::size_t at = 0; at < text.size();) {
        const std::string_view rest = text.substr(at);
        const char c = rest[0];
        std::size_t length = commentLength(rest);
        if (c == '\n' || c == ' ' || c == '\t' || c == '\r' || c == '\\') {
            length = 1;
            lineStart = lineStart || c == '\n';
        } else if (length == 0) {
            Token::Kind kind = Token::Kind::Literal;
            if (c == '#' && lineStart) {
                kind = Token::Kind::Directive;
                length = directiveLength(rest);
            } else if (c == '"' || c == '\'') {
                length = quotedLength(rest);
            } else if (rest.starts_with("R\"")) {
                length = rawStringLength(rest);
            } else {
                kind = isDigit(c) ? kind : isWordCharacter(c) ? Token::Kind::Word : Token::Kind::Sign;
                length = std::max<std::size_t>(wordLength(rest), 1);
            }
            tokens.push_back({kind, rest.substr(0, length), at, line});
            lineStart = false;
        }
        line += static_cast<int>(std::ranges::count(rest.substr(0, length), '\n'));
        at += length;
    }
    return tokens;
}

Directive directiveOf(const Token& token)
{
    if (token.kind != Token::Kind::Directive)
        return {};
    const std::string_view text = trimmed(token.text.substr(1));
    const std::size_t length = wordLength(text);
    return {text.substr(0, length), trimmed(text.substr(length))};
}

bool mentions(std::string_view text, std::string_view word)
{
    for (std::size_t at = 0; !word.empty() && (at = text.find(word, at)) != std::string_view::npos; ++at) {
        const std::size_t end = at + word.size();
        if ((at == 0 || !isWordCharacter(text[at - 1])) &&
            (end == text.size() || !isWordCharacter(text[end])))
            return true;
    }
    return false;
}

} // namespace ks
