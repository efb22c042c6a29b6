#include "engine/common/expression/CodeWriter.h"

#include "engine/common/base/Text.h"

#include <algorithm>
#include <map>
#include <set>

namespace ks {
namespace {

using Term = CodeWriter::Term;
using Formulas = std::map<std::string_view, std::string_view>;

/// Every device takes 1,024 bytes of arguments.
constexpr std::size_t maxParameters = 100;
/// One work-item takes no more terms than this, so that no launch is long.
constexpr std::uint64_t maxSteps = 1 << 20;

std::string filledIn(std::string_view formula, const std::vector<Term>& operands)
{
    std::string text(formula);
    for (std::size_t k = 0; k < operands.size(); ++k)
        text = replaced(text, concat('$', k), operands[k].name);
    return text;
}

bool isOneOf(std::string_view name, std::string_view words)
{
    return contains(concat(' ', words, ' '), concat(' ', name, ' '));
}

/// An operator or a function as C has it.
std::string plainFormula(const Operation& operation, std::string_view conversion)
{
    const std::string a = concat(conversion, "$0"), b = concat(conversion, "$1");
    if (operation.name.size() <= 2)
        return operation.arity == 1 ? concat(operation.name, a) : concat(a, ' ', operation.name, ' ', b);
    return concat(operation.name, '(', a, operation.arity > 1 ? ", " + b : "",
                  operation.arity > 2 ? ", $2" : "", ')');
}

std::string integerFormula(const Operation& operation, bool takesUnsigned)
{
    static const Formulas ofSigned = {{"/", "quotientOf($0, $1)"},
                                      {"%", "(ulong)$0 - (ulong)quotientOf($0, $1) * (ulong)$1"},
                                      {"<<", "(ulong)$1 > 63 ? 0 : (ulong)$0 << $1"},
                                      {">>", "$0 >> ((ulong)$1 > 63 ? 63 : $1)"},
                                      {"bool", "$0 != 0"},
                                      {"abs", "$0 < 0 ? 0 - (ulong)$0 : (ulong)$0"},
                                      {"min", "LESSER($0, $1)"},
                                      {"max", "GREATER($0, $1)"},
                                      {"clamp", "LESSER(GREATER($0, $1), $2)"},
                                      {"ceil_div", "ceilingOf($0, $1)"},
                                      {"round_up", "(ulong)ceilingOf($0, $1) * (ulong)$1"},
                                      {"popcount", "popcount((ulong)$0)"}};
    static const Formulas ofUnsigned = {{"/", "$1 == 0 ? 0 : (ulong)$0 / (ulong)$1"},
                                        {"%", "$1 == 0 ? 0 : (ulong)$0 % (ulong)$1"},
                                        {">>", "(ulong)$1 > 63 ? 0 : (ulong)$0 >> $1"},
                                        {"abs", "$0"},
                                        {"min", "LESSER((ulong)$0, (ulong)$1)"},
                                        {"max", "GREATER((ulong)$0, (ulong)$1)"},
                                        {"clamp", "LESSER(GREATER((ulong)$0, (ulong)$1), (ulong)$2)"},
                                        {"ceil_div", "unsignedCeilingOf($0, $1)"},
                                        {"round_up", "unsignedCeilingOf($0, $1) * (ulong)$1"}};
    if (takesUnsigned && ofUnsigned.contains(operation.name))
        return std::string(ofUnsigned.at(operation.name));
    if (ofSigned.contains(operation.name))
        return std::string(ofSigned.at(operation.name));
    if (operation.name.size() > 2)
        throw NeedsInterpreter();
    return plainFormula(operation, takesUnsigned || !operation.givesInteger ? "(ulong)" : "");
}

std::string realFormula(const Operation& operation)
{
    static const Formulas formulas = {{"!", "$0 == 0"},
                                      {"%", "fmod($0, $1)"},
                                      {"bool", "$0 != 0"},
                                      {"abs", "fabs($0)"},
                                      {"min", "fmin($0, $1)"},
                                      {"max", "fmax($0, $1)"},
                                      {"clamp", "LESSER(GREATER($0, $1), $2)"},
                                      {"ceil_div", "ceil($0 / $1)"},
                                      {"round_up", "ceil($0 / $1) * $1"},
                                      {"rsqrt", "1 / sqrt($0)"},
                                      {"ldexp", "$0 * exp2(trunc($1))"},
                                      {"nearbyint", "rint($0)"}};
    const auto found = formulas.find(operation.name);
    return found != formulas.end() ? std::string(found->second) : plainFormula(operation, "");
}

/// A tiny change of an operand may change the result a lot.
bool jumps(const Operation& operation)
{
    return operation.givesInteger ||
           isOneOf(operation.name,
                   "% ceil_div round_up ldexp floor ceil round trunc rint nearbyint fmod remainder copysign");
}

/// OpenCL and CUDA both promise the correctly rounded result of these, for doubles.
bool isRoundedCorrectly(const Operation& operation)
{
    return (jumps(operation) && operation.name != "ldexp") ||
           isOneOf(operation.name, "+ - * / abs fabs min max fmin fmax clamp sqrt rsqrt fma fdim");
}

} // namespace

std::uint64_t formOf(Scalar scalar)
{
    const int fraction = isFloatingPoint(scalar) ? precisionOf(scalar).first : 0;
    return sizeOf(scalar) | std::uint64_t(fraction) << 8 | std::uint64_t(isSigned(scalar)) << 16 |
           std::uint64_t(scalar == Scalar::Bool) << 17;
}

std::size_t CodeWriter::depthFor(const std::vector<Term>& operands) const
{
    std::size_t depth = m_blocks.size() - 1;
    while (m_blocks[depth].isLoop && std::ranges::count(operands, depth, &Term::depth) == 0)
        --depth;
    return depth;
}

Term CodeWriter::define(bool real, std::string_view formula, const std::vector<Term>& operands)
{
    Term term{concat('t', m_names++), real, depthFor(operands), std::ranges::all_of(operands, &Term::exact)};
    const char* type = real ? "double" : "long";
    m_blocks[term.depth].text +=
        concat("const ", type, ' ', term.name, " = (", type, ")(", filledIn(formula, operands), ");\n");
    return term;
}

void CodeWriter::failIf(std::string_view formula, const std::vector<Term>& operands)
{
    m_blocks[depthFor(operands)].text += concat("failed |= ", filledIn(formula, operands), ";\n");
}

Term CodeWriter::constant(std::uint64_t bits, bool real)
{
    if (m_constants.size() + m_inputs.size() >= maxParameters)
        throw NeedsInterpreter();
    m_constants.push_back(bits);
    return {concat(real ? "as_double(c" : "((long)c", m_constants.size() - 1, ')'), real};
}

Term CodeWriter::apply(const Operation& operation, bool takesUnsigned, const std::vector<Term>& operands)
{
    if (!operands.front().real) {
        if (operation.divides)
            failIf("$0 == 0", {operands[1]});
        return define(false, integerFormula(operation, takesUnsigned), operands);
    }
    // Libraries differ in which of 0 and -0 is the smaller.
    if (isOneOf(operation.name, "min max fmin fmax"))
        failIf("$0 == $1 && as_ulong($0) != as_ulong($1)", operands);
    Term result = define(true, realFormula(operation), operands);
    if (!result.exact && jumps(operation))
        throw NeedsInterpreter();
    result.exact = result.exact && isRoundedCorrectly(operation);
    return result;
}

void CodeWriter::failIfWrapped(const Operation& operation, const std::vector<Term>& operands,
                               const Term& result)
{
    failIf("hasWrapped($0, $1)", {define(true, realFormula(unwrappedOf(operation)), operands), result});
}

Term CodeWriter::cast(const Term& value, bool isUnsigned, Scalar scalar)
{
    const bool real = isFloatingPoint(scalar);
    if (!value.exact && !real)
        throw NeedsInterpreter();
    const char* storing = value.real ? "bitsOfReal" : isUnsigned ? "bitsOfUnsigned" : "bitsOfSigned";
    return define(
        real,
        concat(real ? "realOf(" : "integerOf(", formOf(scalar), ", ", storing, '(', formOf(scalar), ", $0))"),
        {value});
}

Term CodeWriter::read(const Input& input, Scalar scalar, const Term& offset)
{
    const auto number = std::ranges::find(m_inputs, input) - m_inputs.begin();
    if (number == std::ssize(m_inputs))
        m_inputs.push_back(input);
    const bool real = isFloatingPoint(scalar);
    return define(real,
                  concat(real ? "realOf(" : "integerOf(", formOf(scalar), ", loadBits(", formOf(scalar),
                         ", b", number, " + $0))"),
                  {offset});
}

Term CodeWriter::declare(bool real, std::string_view first)
{
    Term term{concat('t', m_names++), real, m_blocks.size() - 1};
    m_blocks.back().text += concat(real ? "double " : "long ", term.name, " = ", first, ";\n");
    return term;
}

void CodeWriter::close(std::string_view head)
{
    const std::string text = std::move(m_blocks.back().text);
    m_blocks.pop_back();
    m_blocks.back().text += concat(head, " {\n", text, "}\n");
}

Term CodeWriter::choose(const Term& condition, bool real, const std::function<Term(bool)>& branch)
{
    Term result = declare(real, "0");
    for (const bool wanted : {true, false}) {
        m_blocks.emplace_back();
        const Term value = branch(wanted);
        result.exact = result.exact && value.exact;
        m_blocks.back().text += concat(result.name, " = ", value.name, ";\n");
        close(wanted ? concat("if (", condition.name, ')') : "else");
    }
    return result;
}

Term CodeWriter::reduce(const Term& from, const Term& to, const Term& identity, std::string_view combine,
                        const std::function<Term()>& term)
{
    m_hasLoops = true;
    Term total = declare(identity.real, identity.name);
    const Term length = declare(false, filledIn("$1 > $0 ? (ulong)$1 - (ulong)$0 : 0", {from, to}));
    m_blocks.back().text += filledIn(concat("failed |= (ulong)$0 > ", maxSteps, " || (steps += $0) > ",
                                            maxSteps, ";\n$0 = failed ? 0 : $0;\n"),
                                     {length});
    const Term step{concat('t', m_names++), false, m_blocks.size()};
    m_blocks.push_back({"", true});
    m_variables.push_back(define(false, "$0 + $1", {from, step}));
    const Term value = term();
    m_variables.pop_back();
    total.exact = value.exact;
    m_blocks.back().text += concat(total.name, " = ", filledIn(combine, {total, value}), ";\n");
    close(filledIn("for (int $0 = 0; $0 < (int)$1; ++$0)", {step, length}));
    return total;
}

} // namespace ks
