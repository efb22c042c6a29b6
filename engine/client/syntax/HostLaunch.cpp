#include "engine/client/syntax/HostLaunch.h"

#include "engine/client/syntax/Code.h"
#include "engine/common/base/Text.h"
#include "engine/common/source/Tokens.h"

#include <algorithm>
#include <cmath>

namespace ks::syntax {
namespace {

constexpr int maxLookups = 300;

std::optional<Number> folded(const std::string& sign, Number left, Number right)
{
    const double a = toDouble(left), b = toDouble(right);
    const bool integers = left.index() == 0 && right.index() == 0;
    const std::map<std::string, double> results = {{"+", a + b},
                                                   {"-", a - b},
                                                   {"*", a * b},
                                                   {"/", a / b},
                                                   {"%", std::fmod(a, b)},
                                                   {"<<", a * std::exp2(b)},
                                                   {">>", a / std::exp2(b)},
                                                   {"min", std::min(a, b)},
                                                   {"max", std::max(a, b)}};
    const auto found = results.find(sign);
    if (found == results.end() || !(std::abs(found->second) < 1e15))
        return std::nullopt;
    return integers ? Number(static_cast<std::int64_t>(found->second)) : Number(found->second);
}

/// Evaluates the constants of one file. A name has the value that was last given to it before its use.
class HostReader {
public:
    HostReader(std::string_view text, const SourceSet& sources,
               const std::map<std::string, std::int64_t>& constants)
        : m_tokens(tokenize(text)), m_sources(sources), m_constants(constants)
    {
    }

    void read(const std::string& kernel, HostLaunch& launch)
    {
        for (std::size_t at = 0; at < m_tokens.size(); ++at) {
            m_lookups = 0;
            if (word(at) == "__launch_bounds__" && word(at + 1) == "(")
                readBounds(at + 1, kernel, launch);
            if (word(at) == kernel && (launch.block.empty() || !launch.block[0]))
                readLaunch(at, launch);
        }
    }

private:
    using Extent = HostLaunch::Extent;

    std::string_view word(std::size_t at) const { return at < m_tokens.size() ? m_tokens[at].text : ""; }
    bool isTriple(std::size_t at, std::string_view sign) const
    {
        return word(at) == sign && word(at + 1) == sign && word(at + 2) == sign;
    }

    /// The expressions between commas from `at` on, which ends on the sign that closes them.
    std::vector<Code> items(std::size_t& at) const
    {
        std::vector<Code> found;
        std::string text;
        for (int depth = 0; at < m_tokens.size(); ++at) {
            const std::string_view sign = word(at);
            depth +=
                (sign == "(" || sign == "[" || sign == "{") - (sign == ")" || sign == "]" || sign == "}");
            const bool ends = depth < 0 || sign == ";" || (depth == 0 && isTriple(at, ">"));
            if (ends || (depth == 0 && sign == ","))
                found.push_back(parseExpression(std::exchange(text, "")));
            else
                text += concat(
                    at > 0 && m_tokens[at - 1].offset + word(at - 1).size() < m_tokens[at].offset ? " " : "",
                    sign);
            if (ends)
                break;
        }
        return found;
    }

    void readBounds(std::size_t open, const std::string& kernel, HostLaunch& launch)
    {
        std::size_t at = open + 1;
        const std::vector<Code> bounds = items(at);
        while (at < m_tokens.size() && word(at + 1) != "(")
            ++at;
        if (word(at) == kernel && !bounds.empty())
            launch.maxThreads = integer(bounds[0], open);
    }

    void readLaunch(std::size_t name, HostLaunch& launch)
    {
        std::size_t at = name + 1;
        while (word(name + 1) == "<" && at < std::min(name + 80, m_tokens.size()) && !isTriple(at, "<") &&
               word(at) != ";")
            ++at;
        if (!isTriple(at, "<"))
            return;
        at += 3;
        const std::vector<Code> shape = items(at);
        if (shape.size() < 2 || word(at + 3) != "(")
            return;
        const Extent block = extent(shape[1], name);
        if (!launch.arguments.empty() && (block.empty() || !block[0]))
            return;
        launch = {extent(shape[0], name), block, {}, launch.maxThreads};
        at += 4;
        for (const Code& argument : items(at)) {
            m_lookups = 0;
            launch.arguments.push_back(number(argument, name));
        }
    }

    /// Moves `at` back to where the name was given the value.
    std::optional<Code> definition(const std::string& name, std::size_t& at)
    {
        if (++m_lookups > maxLookups)
            return std::nullopt;
        // Functions that have ended are out of scope, and in a loop's head a name has many values.
        for (int depth = 0, outermost = 0; at-- > 0;) {
            depth += (word(at) == "}") - (word(at) == "{");
            outermost = std::min(outermost, depth);
            if (const Directive directive = directiveOf(m_tokens[at]); directive.name == "define") {
                const std::string_view rest = trimmed(directive.rest);
                if (rest.starts_with(name) && rest.size() > name.size() &&
                    std::isspace(rest[name.size()] & 127))
                    return parseExpression(
                        rest.substr(name.size(), std::min(rest.find("//"), rest.find("/*")) - name.size()));
            }
            if (word(at) == name && depth == outermost && word(at - 1) != "." && word(at - 1) != ">") {
                if (std::optional<Code> value = valueGivenAt(at))
                    return value;
            }
        }
        for (const auto& [macro, value] : m_sources.macros) {
            if (macro == name)
                return parseExpression(value);
        }
        return std::nullopt;
    }

    /// Opaque where the name gets a value that cannot be known; nothing where it is only used.
    std::optional<Code> valueGivenAt(std::size_t name) const
    {
        const std::string_view before = word(name - 1), next = word(name + 1);
        const bool isDeclared =
            name > 0 && m_tokens[name - 1].kind == Token::Kind::Word && before != "return";
        std::size_t at = name + 2;
        if (next == "=" && word(at) != "=") {
            const std::vector<Code> values = items(at);
            const bool inLoopHead = word(name - 2) == "for" || word(name - 3) == "for";
            return values.empty() || inLoopHead ? Code{Code::Kind::Opaque} : values[0];
        }
        if (isDeclared && (next == "(" || next == "{"))
            return Code{Code::Kind::List, "", items(at)};
        const bool isChanged = (next.size() == 1 && contains("+-*/", next) && word(at) == "=") ||
                               (next == "." && word(at + 1) == "=" && word(at + 2) != "=") ||
                               (before == "&" && (word(name - 2) == "(" || word(name - 2) == ","));
        return isDeclared || isChanged ? std::optional(Code{Code::Kind::Opaque}) : std::nullopt;
    }

    std::optional<Number> number(const Code& code, std::size_t at)
    {
        using Kind = Code::Kind;
        if (code.kind == Kind::Integer)
            return code.value;
        if (code.kind == Kind::Real)
            return parseDouble(code.text);
        if (code.kind == Kind::Name && m_constants.contains(code.text))
            return m_constants.at(code.text);
        if (code.kind == Kind::Name) {
            const std::optional<Code> value = definition(code.text, at);
            return value ? number(*value, at) : std::nullopt;
        }
        if (code.kind == Kind::Member && code.text.size() == 1) {
            const Extent sizes = extent(code.parts[0], at);
            const std::size_t axis = std::string_view("xyz").find(code.text);
            return axis < sizes.size() && sizes[axis] ? std::optional<Number>(*sizes[axis]) : std::nullopt;
        }
        if ((code.kind == Kind::Cast || code.kind == Kind::List) && code.parts.size() == 1)
            return number(code.parts[0], at);
        const bool isCall = code.kind == Kind::Call && code.parts.size() == 3,
                   isNegation = code.is(Kind::Prefix, "-");
        if (code.kind != Kind::Binary && !isCall && !isNegation)
            return std::nullopt;
        const auto left = isNegation ? Number() : number(code.parts[isCall], at),
                   right = number(code.parts.back(), at);
        return left && right ? folded(isCall ? code.parts[0].text : code.text, *left, *right) : std::nullopt;
    }

    std::optional<std::int64_t> integer(const Code& code, std::size_t at)
    {
        const std::optional<Number> value = number(code, at);
        return value && value->index() == 0 && toDouble(*value) >= 1 ? std::optional(std::get<0>(*value))
                                                                     : std::nullopt;
    }

    Extent extent(const Code& code, std::size_t at)
    {
        if (code.kind == Code::Kind::Name && !m_constants.contains(code.text)) {
            const std::optional<Code> value = definition(code.text, at);
            return value ? extent(*value, at) : Extent();
        }
        const bool isConstructor = code.kind == Code::Kind::Call && code.parts[0].text == "dim3";
        if (!isConstructor && code.kind != Code::Kind::List) {
            const auto size = integer(code, at);
            return size ? Extent{size} : Extent();
        }
        Extent sizes;
        for (std::size_t k = isConstructor; k < code.parts.size() && sizes.size() < 3; ++k)
            sizes.push_back(integer(code.parts[k], at));
        return sizes;
    }

    std::vector<Token> m_tokens;
    const SourceSet& m_sources;
    const std::map<std::string, std::int64_t>& m_constants;
    int m_lookups = 0;
};

} // namespace

HostLaunch findHostLaunch(const SourceSet& sources, const std::string& kernel,
                          const std::map<std::string, std::int64_t>& constants)
{
    HostLaunch launch;
    for (const auto& [path, text] : sources.files) {
        if ((contains(text, "<<<") || contains(text, "__launch_bounds__")) && mentions(text, kernel))
            HostReader(text, sources, constants).read(kernel, launch);
    }
    return launch;
}

} // namespace ks::syntax
