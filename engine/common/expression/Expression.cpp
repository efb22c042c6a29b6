#include "engine/common/expression/Expression.h"

#include "engine/common/base/Text.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace ks {
namespace {

constexpr int maxDepth = 200;
constexpr std::size_t longest = 20'000;

/// Longer signs come first, so that "<<" is not read as "<".
constexpr std::array<std::pair<std::string_view, int>, 18> precedences = {{{"||", 1},
                                                                           {"&&", 2},
                                                                           {"==", 6},
                                                                           {"!=", 6},
                                                                           {"<=", 7},
                                                                           {">=", 7},
                                                                           {"<<", 8},
                                                                           {">>", 8},
                                                                           {"|", 3},
                                                                           {"^", 4},
                                                                           {"&", 5},
                                                                           {"<", 7},
                                                                           {">", 7},
                                                                           {"+", 9},
                                                                           {"-", 9},
                                                                           {"*", 10},
                                                                           {"/", 10},
                                                                           {"%", 10}}};

std::optional<Number> literalValue(std::string text)
{
    const bool hexadecimal = text.starts_with("0x"), binary = text.starts_with("0b");
    if (!hexadecimal && text.find_first_of(".ef") != std::string::npos) {
        if (text.ends_with('f'))
            text.pop_back();
        return parseDouble(text);
    }
    const bool isUnsignedLong = contains(text, "ul") || contains(text, "lu");
    text.erase(text.find_last_not_of("ul") + 1);
    const char* first = text.data() + (hexadecimal || binary ? 2 : 0);
    const int base = hexadecimal ? 16 : binary ? 2 : text.starts_with('0') ? 8 : 10;
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(first, text.data() + text.size(), value, base);
    if (error != std::errc() || end != text.data() + text.size())
        return std::nullopt;
    return isUnsignedLong || value >> 63 != 0 ? Number(value) : Number(static_cast<std::int64_t>(value));
}

class Parser {
public:
    Parser(std::string_view text, const Place& place) : m_text(text), m_place(place) {}

    Syntax parse()
    {
        if (m_text.size() > longest)
            fail(Cause::Usage, concat("an expression may have at most ", longest, " characters"), m_place);
        Syntax syntax = conditional(0);
        if (peek() == ',' && m_at > 0 && isDigit(m_text[m_at - 1]))
            refuse("unexpected ','; write fractions with a point");
        if (peek() != 0 || m_at < m_text.size())
            refuse(concat("unexpected '", m_text.substr(m_at, 12), "'"));
        return syntax;
    }

private:
    [[noreturn]] void refuse(std::string_view reason) const
    {
        fail(Cause::Usage, concat(reason, " at character ", m_at + 1, " of \"", m_text.substr(0, 200), '"'),
             m_place);
    }

    char peek()
    {
        m_at = std::min(m_text.find_first_not_of(" \t\r\n", m_at), m_text.size());
        return m_at < m_text.size() ? m_text[m_at] : '\0';
    }

    bool accept(char c)
    {
        const bool found = peek() == c;
        m_at += found;
        return found;
    }

    void expect(char c)
    {
        if (!accept(c))
            refuse(concat("expected '", c, "'"));
    }

    std::string word()
    {
        peek();
        const std::size_t first = m_at;
        while (m_at < m_text.size() && isWordCharacter(m_text[m_at]))
            ++m_at;
        if (m_at == first)
            refuse(m_at == m_text.size() ? "a value is missing"
                                         : concat("unexpected '", m_text.substr(m_at, 12), "'"));
        return std::string(m_text.substr(first, m_at - first));
    }

    template <class... Operands>
    static Syntax node(Syntax::Kind kind, std::string_view text, Operands... operands)
    {
        Syntax syntax{kind, std::string(text)};
        (syntax.operands.push_back(std::move(operands)), ...);
        return syntax;
    }

    Syntax conditional(int depth)
    {
        Syntax condition = binary(1, depth + 1);
        if (!accept('?'))
            return condition;
        Syntax yes = conditional(depth + 1);
        expect(':');
        return node(Syntax::Kind::Operator, "?", std::move(condition), std::move(yes),
                    conditional(depth + 1));
    }

    Syntax binary(int weakest, int depth)
    {
        for (Syntax left = unary(depth);;) {
            peek();
            const auto* sign = std::ranges::find_if(
                precedences, [&](const auto& entry) { return m_text.substr(m_at).starts_with(entry.first); });
            if (sign == precedences.end() || sign->second < weakest)
                return left;
            m_at += sign->first.size();
            if (sign->first == "*" && peek() == '*')
                refuse("there is no '**'; use pow(x, y)");
            left =
                node(Syntax::Kind::Operator, sign->first, std::move(left), binary(sign->second + 1, ++depth));
        }
    }

    Syntax unary(int depth)
    {
        if (depth > maxDepth)
            refuse(concat("the expression nests more than ", maxDepth, " deep"));
        for (const char sign : {'-', '+', '!', '~'}) {
            if (accept(sign))
                return node(Syntax::Kind::Operator, concat(sign), unary(depth + 1));
        }
        if (accept('(')) {
            const std::size_t close = m_text.find(')', m_at);
            const auto cast =
                close - m_at < 24 ? scalarNamed(trimmed(m_text.substr(m_at, close - m_at))) : std::nullopt;
            if (cast) {
                m_at = close + 1;
                return node(Syntax::Kind::Call, nameOf(*cast), unary(depth + 1));
            }
            Syntax inner = conditional(depth);
            expect(')');
            return inner;
        }
        return isDigit(peek()) || peek() == '.' ? literal() : named(depth);
    }

    Syntax literal()
    {
        std::string text;
        for (; m_at < m_text.size(); ++m_at) {
            const char c = m_text[m_at];
            const bool exponentSign =
                (c == '+' || c == '-') && text.ends_with('e') && !text.starts_with("0x");
            if (!isWordCharacter(c) && c != '.' && !exponentSign)
                break;
            text += lowered({&c, 1});
        }
        const auto value = literalValue(text);
        if (!value) {
            m_at -= text.size();
            refuse(concat("'", text, "' is not a number that fits 64 bits"));
        }
        return {Syntax::Kind::Literal, text, *value};
    }

    Syntax named(int depth)
    {
        Syntax syntax{Syntax::Kind::Name, word()};
        if (syntax.text == "after" && accept('(')) {
            syntax.text = word();
            syntax.after = true;
            expect(')');
            if (peek() != '[')
                refuse("after() needs an index, as in after(y)[i],");
        } else if (accept('(')) {
            return call(std::move(syntax), depth);
        }
        while (accept('.'))
            syntax.text += '.' + word();
        if (peek() == '[')
            syntax.kind = Syntax::Kind::Element;
        while (syntax.kind == Syntax::Kind::Element && (peek() == '[' || peek() == '.')) {
            if (accept('.')) {
                syntax.path.push_back(word());
                continue;
            }
            expect('[');
            if (!syntax.operands.empty())
                syntax.path.emplace_back("[]");
            syntax.operands.push_back(conditional(depth));
            expect(']');
        }
        return syntax;
    }

    Syntax call(Syntax syntax, int depth)
    {
        syntax.kind = Syntax::Kind::Call;
        if (!accept(')')) {
            do
                syntax.operands.push_back(conditional(depth));
            while (accept(','));
            expect(')');
        }
        if (isReduction(syntax) &&
            (syntax.operands.size() != 4 || syntax.operands[0].kind != Syntax::Kind::Name))
            refuse(concat(syntax.text, " is written ", syntax.text, "(k, from, to, expression),"));
        return syntax;
    }

    std::string_view m_text;
    const Place& m_place;
    std::size_t m_at = 0;
};

void collectBuffers(const Syntax& syntax, bool after, std::set<std::string>& names)
{
    if (syntax.kind == Syntax::Kind::Element && syntax.after == after)
        names.insert(syntax.text);
    for (const Syntax& operand : syntax.operands)
        collectBuffers(operand, after, names);
}

} // namespace

std::set<std::string> freeNames(const Syntax& syntax)
{
    if (syntax.kind == Syntax::Kind::Name)
        return {syntax.text};
    std::set<std::string> names;
    std::size_t first = 0, last = syntax.operands.size();
    if (isReduction(syntax)) {
        names = freeNames(syntax.operands[--last]);
        names.erase(syntax.operands[first++].text);
    }
    for (; first < last; ++first)
        names.merge(freeNames(syntax.operands[first]));
    return names;
}

Expression::Expression(std::string_view text, Place place)
    : m_syntax(Parser(text, place).parse()), m_place(std::move(place))
{
}

std::set<std::string> Expression::names() const
{
    return freeNames(m_syntax);
}

std::set<std::string> Expression::buffers(bool after) const
{
    std::set<std::string> names;
    collectBuffers(m_syntax, after, names);
    return names;
}

bool isReduction(const Syntax& syntax)
{
    return syntax.kind == Syntax::Kind::Call &&
           (syntax.text == "sum" || syntax.text == "max_of" || syntax.text == "min_of");
}

} // namespace ks
