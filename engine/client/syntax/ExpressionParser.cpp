#include "engine/client/syntax/ExpressionParser.h"

#include "engine/common/base/Text.h"
#include "engine/common/source/Tokens.h"

#include <algorithm>

#include <cmath>
#include <map>

namespace ks::syntax {
namespace {

constexpr int maxDepth = 400;
constexpr std::string_view recoveryMark =
    "<recovery-expr>"; ///< How clang prints an expression with an error.

std::size_t lexemeLength(std::string_view rest)
{
    std::size_t end = 1;
    if (rest[0] == '"' || rest[0] == '\'') {
        while (end < rest.size() && rest[end] != rest[0])
            end += rest[end] == '\\' ? 2U : 1U;
        return std::min(end + 1, rest.size());
    }
    const bool isNumber = isDigit(rest[0]) || (rest[0] == '.' && rest.size() > 1 && isDigit(rest[1]));
    if (isNumber || isWordCharacter(rest[0])) {
        const auto inNumber = [&] {
            const bool afterExponent = (rest[end - 1] | 32) == 'e' && !rest.starts_with("0x");
            return rest[end] == '.' || (afterExponent && (rest[end] == '-' || rest[end] == '+'));
        };
        while (end < rest.size() && (isWordCharacter(rest[end]) || (isNumber && inNumber())))
            ++end;
        return end;
    }
    if (rest.starts_with(recoveryMark))
        return recoveryMark.size();
    if (rest.starts_with("<<=") || rest.starts_with(">>="))
        return 3;
    const char first = rest[0], second = rest.size() > 1 ? rest[1] : ' ';
    const bool isPair = (second == '=' && contains("+-*/%&|^<>=!", {&first, 1})) ||
                        (second == first && contains("+-&|<>:", {&first, 1})) || rest.starts_with("->");
    return isPair ? 2 : 1;
}

int precedenceOf(std::string_view sign)
{
    static const std::map<std::string_view, int> levels = {
        {",", 0},  {"=", 1},  {"+=", 1}, {"-=", 1},  {"*=", 1},  {"/=", 1}, {"%=", 1}, {"&=", 1},
        {"|=", 1}, {"^=", 1}, {"?", 1},  {"<<=", 1}, {">>=", 1}, {"||", 2}, {"&&", 3}, {"|", 4},
        {"^", 5},  {"&", 6},  {"==", 7}, {"!=", 7},  {"<", 8},   {">", 8},  {"<=", 8}, {">=", 8},
        {"<<", 9}, {">>", 9}, {"+", 10}, {"-", 10},  {"*", 11},  {"/", 11}, {"%", 11}};
    const auto found = levels.find(sign);
    return found == levels.end() ? -1 : found->second;
}

Code numberCode(std::string_view spelt)
{
    const std::string text(spelt);
    if (text.starts_with("0x") || text.find_first_of(".eE") == std::string::npos)
        return {Code::Kind::Integer,
                text,
                {},
                static_cast<std::int64_t>(std::strtoull(text.c_str(), nullptr, 0))};
    return {Code::Kind::Real, text.substr(0, text.find_first_of("fFlLhH"))};
}

template <class... Parts>
Code codeOf(Code::Kind kind, std::string_view text, Parts... parts)
{
    Code code{kind, std::string(text)};
    (code.parts.push_back(std::move(parts)), ...);
    return code;
}

} // namespace

bool ExpressionParser::Lexeme::isWord() const
{
    return !text.empty() && isWordCharacter(text[0]) && !isDigit(text[0]);
}

void ExpressionParser::Nesting::deepen()
{
    if (m_depth >= maxDepth)
        throw Unreadable();
    ++m_depth;
}

ExpressionParser::ExpressionParser(std::string_view text, bool printed) : m_printed(printed)
{
    bool spaced = true;
    while (!text.empty()) {
        const bool skipped = text[0] == '#' || static_cast<unsigned char>(text[0]) <= ' ';
        const std::size_t length = text[0] == '#' ? std::min(text.find('\n'), text.size())
                                   : skipped      ? 1
                                                  : lexemeLength(text);
        if (!skipped)
            m_lexemes.push_back({text.substr(0, length), spaced});
        spaced = skipped;
        text.remove_prefix(length);
    }
}

const ExpressionParser::Lexeme& ExpressionParser::at(std::size_t index) const
{
    static const Lexeme end;
    return index < m_lexemes.size() ? m_lexemes[index] : end;
}

bool ExpressionParser::accept(std::string_view text)
{
    return peek() == text && ++m_at > 0;
}

void ExpressionParser::expect(std::string_view text)
{
    if (!accept(text))
        throw Unreadable();
}

std::string ExpressionParser::textOf(std::size_t begin, std::size_t end) const
{
    std::string text;
    for (std::size_t k = begin; k < end; ++k)
        text += concat(k > begin && at(k).spaced ? " " : "", at(k).text);
    return text;
}

std::size_t ExpressionParser::afterBrackets(std::size_t open) const
{
    const bool angled = at(open).text == "<";
    int depth = 0;
    for (std::size_t k = open; k < m_lexemes.size(); ++k) {
        const auto& [text, spaced] = m_lexemes[k];
        if (angled && text == ";")
            break;
        if (text == "(" || text == "[" || text == "{" || (angled && text == "<" && (!spaced || k == open)))
            ++depth;
        else if (text == ")" || text == "]" || text == "}")
            --depth;
        else if (angled && !spaced && (text == ">" || text == ">>"))
            depth -= static_cast<int>(text.size());
        if (depth <= 0)
            return k + 1;
    }
    throw Unreadable();
}

std::size_t ExpressionParser::afterName(std::size_t begin) const
{
    std::size_t end = begin + (at(begin).text == "::");
    while (at(end).isWord()) {
        end += at(end).text == "template" ? 2U : 1U;
        if (at(end).text == "<" && !at(end).spaced && m_printed)
            end = afterBrackets(end);
        if (at(end).text != "::")
            return end;
        ++end;
    }
    return begin;
}

std::vector<Code> ExpressionParser::listUntil(std::string_view closer)
{
    std::vector<Code> items;
    while (!accept(closer)) {
        if (!items.empty())
            expect(",");
        // A designated initialiser counts by its position.
        if (peek() == "." && peek(2) == "=")
            m_at += 3;
        items.push_back(expression(assignmentLevel));
    }
    return items;
}

Code ExpressionParser::expression(int weakest)
{
    Nesting nesting(m_depth);
    Code left = unary();
    for (int level = 0; (level = precedenceOf(peek())) >= weakest; nesting.deepen()) {
        const std::string_view sign = at(m_at++).text;
        if (sign == "?") {
            Code chosen = expression();
            expect(":");
            left = codeOf(Code::Kind::Conditional, "", std::move(left), std::move(chosen), expression(level));
        } else {
            Code right = expression(level == assignmentLevel ? level : level + 1);
            left = codeOf(Code::Kind::Binary, sign, std::move(left), std::move(right));
        }
    }
    return left;
}

bool ExpressionParser::isCast() const
{
    std::size_t end = m_at + 1;
    while (afterName(end) > end)
        end = afterName(end);
    if (end == m_at + 1)
        return false;
    const std::size_t words = end;
    while (at(end).text == "*" || at(end).text == "&" || at(end).text == "const" ||
           at(end).text == "restrict" || at(end).text.starts_with("__"))
        ++end;
    if (at(end).text == "(" && at(end + 1).text == "*" && at(end).spaced)
        return true;
    const Lexeme& next = at(end + 1);
    if (at(end).text != ")" || next.text.empty())
        return false;
    if (end > words || isWordCharacter(next.text[0]))
        return true;
    const bool isPrefix = (next.text.size() == 1 && contains("-+!~*&", next.text)) ||
                          next.text == recoveryMark ||
                          ((next.text == "++" || next.text == "--") && at(end + 2).isWord());
    return !next.spaced && (next.text == "(" || next.text == "{" || (m_printed && isPrefix));
}

Code ExpressionParser::unary()
{
    const Nesting nesting(m_depth);
    const std::string_view sign = peek();
    if ((sign.size() == 1 && contains("-+!~*&", sign)) || sign == "++" || sign == "--") {
        ++m_at;
        return codeOf(Code::Kind::Prefix, sign, unary());
    }
    if (accept("sizeof")) {
        if (peek() != "(") {
            unary();
            return {Code::Kind::Opaque};
        }
        const std::size_t open = std::exchange(m_at, afterBrackets(m_at));
        return {Code::Kind::SizeOf, textOf(open + 1, m_at - 1)};
    }
    if (sign != "(" || !isCast())
        return postfix(primary());
    const std::size_t open = std::exchange(m_at, afterBrackets(m_at));
    const std::string type = textOf(open + 1, m_at - 1);
    return peek() == "{" ? postfix(codeOf(Code::Kind::Cast, type, primary()))
                         : codeOf(Code::Kind::Cast, type, unary());
}

Code ExpressionParser::postfix(Code operand)
{
    for (Nesting nesting(m_depth);; nesting.deepen()) {
        const std::string_view sign = peek();
        if (accept("(")) {
            operand = codeOf(Code::Kind::Call, "", std::move(operand));
            std::ranges::move(listUntil(")"), std::back_inserter(operand.parts));
        } else if (accept("[")) {
            operand = codeOf(Code::Kind::Index, "", std::move(operand), expression());
            expect("]");
        } else if (accept(".")) {
            operand = codeOf(Code::Kind::Member, name().text, std::move(operand));
        } else if (accept("->")) {
            operand =
                codeOf(Code::Kind::Member, name().text, codeOf(Code::Kind::Prefix, "*", std::move(operand)));
        } else if (accept("++") || accept("--")) {
            operand = codeOf(Code::Kind::Postfix, sign, std::move(operand));
        } else {
            return operand;
        }
    }
}

Code ExpressionParser::primary()
{
    const std::size_t begin = m_at;
    const std::string_view text = peek();
    if (accept("(")) {
        Code inner = expression();
        expect(")");
        return inner;
    }
    if (accept("{"))
        return {Code::Kind::List, "", listUntil("}")};
    if (accept(recoveryMark)) {
        expect("(");
        std::vector<Code> operands = listUntil(")");
        // Most often it is a call that matched no declaration, and what was called comes first.
        const bool isCall = !operands.empty() &&
                            (operands[0].kind == Code::Kind::Name || operands[0].kind == Code::Kind::Member);
        return {isCall ? Code::Kind::Call : Code::Kind::Opaque, "", std::move(operands)};
    }
    if (text.empty())
        throw Unreadable();
    if (isDigit(text[0]) || (text[0] == '.' && text.size() > 1))
        return numberCode(at(m_at++).text);
    if (accept("true") || accept("false") || accept("nullptr") || accept("__null"))
        return {Code::Kind::Integer, "", {}, text == "true"};
    if (text[0] == '"' || text[0] == '\'') {
        ++m_at;
        return {Code::Kind::Opaque};
    }
    Code named = name();
    if (named.text.ends_with("_cast") && !named.parts.empty() && peek() == "(")
        return codeOf(Code::Kind::Cast, named.parts[0].text, primary());
    if (peek() == "{" && !at(m_at).spaced) {
        const std::string type = textOf(begin, m_at);
        return codeOf(Code::Kind::Cast, type, primary());
    }
    return named;
}

Code ExpressionParser::name()
{
    const std::size_t end = afterName(m_at);
    if (end == m_at)
        throw Unreadable();
    Code named{Code::Kind::Name};
    for (; m_at < end; ++m_at) {
        if (at(m_at).isWord())
            named = {Code::Kind::Name, std::string(peek())};
        if (peek() != "<")
            continue;
        const std::size_t close = afterBrackets(m_at) - 1;
        for (std::size_t first = ++m_at; m_at <= close; ++m_at) {
            if (m_at == close || peek() == ",")
                named.parts.push_back({Code::Kind::Nothing, textOf(std::exchange(first, m_at + 1), m_at)});
        }
        m_at = close;
    }
    return named;
}

Code parseExpression(std::string_view text)
{
    try {
        ExpressionParser parser(text, false);
        Code code = parser.expression();
        return parser.atEnd() ? code : Code{Code::Kind::Opaque};
    } catch (const ExpressionParser::Unreadable&) {
        return {Code::Kind::Opaque};
    }
}

} // namespace ks::syntax
