#include "engine/common/expression/Evaluator.h"

#include "engine/common/base/Text.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace ks {
namespace {

bool isOperator(const Syntax& syntax, std::string_view sign)
{
    return syntax.kind == Syntax::Kind::Operator && syntax.text == sign && syntax.operands.size() > 1;
}

bool drawsRandomNumbers(const Syntax& syntax)
{
    return (syntax.kind == Syntax::Kind::Call && syntax.text.starts_with("rand")) ||
           std::ranges::any_of(syntax.operands, drawsRandomNumbers);
}

class Binder {
public:
    Binder(const Scope& scope, const Place& place, bool indexed)
        : m_scope(scope),
          m_place(place),
          m_variables{indexed ? "i" : ""},
          m_watchesOverflow(scope.watchesOverflow)
    {
    }

    NodePointer bind(const Syntax& syntax)
    {
        switch (syntax.kind) {
        case Syntax::Kind::Literal: return constantNode(syntax.value);
        case Syntax::Kind::Name: return bindName(syntax.text);
        case Syntax::Kind::Element: return bindElement(syntax);
        default: break;
        }
        const std::string& name = syntax.text;
        const std::vector<Syntax>& operands = syntax.operands;
        if (name == "?" || name == "&&" || name == "||")
            return bindChoice(syntax);
        if (isReduction(syntax))
            return bindReduction(syntax);
        if (name == "random" || name == "randint")
            return bindRandom(syntax);
        if (const auto scalar = scalarNamed(name); scalar && operands.size() == 1)
            return castNode(isFloatingPoint(*scalar) ? bind(operands[0]) : unwatched(operands[0]), *scalar);
        return bindOperation(syntax);
    }

private:
    [[noreturn]] void refuse(std::string message) const { fail(Cause::Usage, std::move(message), m_place); }

    std::string suggestion(const std::string& name) const
    {
        return m_scope.knownNames ? didYouMean(name, m_scope.knownNames()) : "";
    }

    std::optional<Number> number(const std::string& name) const
    {
        return m_scope.number ? m_scope.number(name) : std::nullopt;
    }

    NodePointer bindName(const std::string& name)
    {
        if (const auto found = std::find(m_variables.rbegin(), m_variables.rend(), name);
            found != m_variables.rend())
            return variableNode(static_cast<std::size_t>(m_variables.rend() - found - 1));
        if (const auto value = number(name))
            return constantNode(*value);
        if (const auto value = builtinConstant(name))
            return constantNode(*value);
        refuse(name == "i" ? "'i' is an index only in fill and expect"
                           : concat("unknown name '", name, "'", suggestion(name)));
    }

    NodePointer truth(const Syntax& syntax)
    {
        std::vector<NodePointer> operand;
        operand.push_back(bind(syntax));
        return operationNode(*findOperation("bool", 1), std::move(operand), false);
    }

    NodePointer bindChoice(const Syntax& syntax)
    {
        NodePointer condition = truth(syntax.operands[0]);
        if (syntax.text == "&&")
            return choiceNode(std::move(condition), truth(syntax.operands[1]), constantNode(0));
        if (syntax.text == "||")
            return choiceNode(std::move(condition), constantNode(1), truth(syntax.operands[1]));
        NodePointer yes = bind(syntax.operands[1]), no = bind(syntax.operands[2]);
        const bool real = yes->isFloatingPoint() || no->isFloatingPoint();
        return choiceNode(std::move(condition), widenedNode(std::move(yes), real),
                          widenedNode(std::move(no), real));
    }

    /// Where wrapping is meant, as under a cast or a mask, or cannot go unnoticed, as in an index.
    NodePointer unwatched(const Syntax& syntax)
    {
        const bool watched = std::exchange(m_watchesOverflow, false);
        NodePointer node = bind(syntax);
        m_watchesOverflow = watched;
        return node;
    }

    NodePointer integer(const Syntax& syntax) { return widenedNode(unwatched(syntax), false); }

    /// Counting each bin by itself would be too slow to check them all. Null if the sum is no histogram.
    NodePointer bindHistogram(const Syntax& sum)
    {
        const Syntax one{.value = 1}, &term = sum.operands[3];
        const Syntax *test = &term, *weight = &one;
        if (isOperator(term, "?") && term.operands[1].kind != Syntax::Kind::Element &&
            term.operands[1].operands.empty() && term.operands[2].text == "0")
            std::tie(test, weight) = std::pair(term.operands.data(), &term.operands[1]);
        for (std::size_t side = 0; isOperator(term, "*") && side < 2; ++side) {
            if (isOperator(term.operands[side], "=="))
                std::tie(test, weight) = std::pair(&term.operands[side], &term.operands[1 - side]);
        }
        const std::string& counter = sum.operands[0].text;
        if (sum.text != "sum" || m_variables != std::vector<std::string>{"i"} || !m_scope.checkpoint ||
            !isOperator(*test, "==") || drawsRandomNumbers(sum))
            return nullptr;
        const bool binIsFirst = freeNames(test->operands[0]).contains("i");
        const Syntax &key = test->operands[binIsFirst], &bin = test->operands[!binIsFirst];
        const auto varies = [](const Syntax* part) { return freeNames(*part).contains("i"); };
        if (freeNames(bin).contains(counter) || !varies(&bin) ||
            std::ranges::any_of(std::array{&sum.operands[1], &sum.operands[2], &key, weight}, varies))
            return nullptr;
        m_variables.push_back(counter);
        NodePointer keys = bind(key), weights = bind(*weight);
        m_variables.pop_back();
        NodePointer bins = bind(bin);
        if (keys->isFloatingPoint() || weights->isFloatingPoint() || bins->isFloatingPoint())
            return nullptr;
        return histogramNode(integer(sum.operands[1]), integer(sum.operands[2]), std::move(keys),
                             std::move(weights), std::move(bins), m_watchesOverflow);
    }

    NodePointer bindReduction(const Syntax& syntax)
    {
        if (NodePointer histogram = bindHistogram(syntax))
            return histogram;
        NodePointer from = integer(syntax.operands[1]), to = integer(syntax.operands[2]);
        m_variables.push_back(syntax.operands[0].text);
        NodePointer term = bind(syntax.operands[3]);
        m_variables.pop_back();
        return reductionNode(syntax.text, std::move(from), std::move(to), std::move(term), m_watchesOverflow);
    }

    NodePointer bindRandom(const Syntax& syntax)
    {
        const bool real = syntax.text == "random";
        const std::size_t given = syntax.operands.size();
        if (given > 2 || (given == 0 && !real))
            refuse(concat(syntax.text, " is written ", syntax.text, "(low, high)"));
        const std::uint64_t seed = m_scope.seed + 0x632be59bd9b4e019 * ++m_randomCalls;
        NodePointer low = given == 2 ? bind(syntax.operands[0]) : constantNode(0);
        NodePointer high = given > 0 ? bind(syntax.operands.back()) : constantNode(1);
        return randomNode(seed, widenedNode(std::move(low), real), widenedNode(std::move(high), real));
    }

    NodePointer bindOperation(const Syntax& syntax)
    {
        const Operation* operation = findOperation(syntax.text, syntax.operands.size());
        if (!operation) {
            for (const std::size_t arity : {1U, 2U, 3U}) {
                if (findOperation(syntax.text, arity))
                    refuse(concat(syntax.text, " takes ", counted(arity, "argument")));
            }
            refuse(concat("unknown function '", syntax.text, "'", didYouMean(syntax.text, functionNames())));
        }
        std::vector<NodePointer> operands;
        for (const Syntax& operand : syntax.operands)
            operands.push_back(syntax.text == "&" ? unwatched(operand) : bind(operand));
        if (!operation->doubles && std::ranges::any_of(operands, &Node::isFloatingPoint))
            refuse(concat("'", syntax.text, "' takes integers",
                          syntax.text == "^" ? "; for a power, use pow(x, y)" : "; convert with long(x)"));
        return operationNode(*operation, std::move(operands), m_watchesOverflow);
    }

    /// Follows one name of a path into a struct or a vector.
    const Type* member(const Type& type, const std::string& name, std::uint64_t& offset) const
    {
        std::vector<std::string> names;
        for (const Field& field : type.fields) {
            if (field.name == name) {
                offset += field.offset;
                return &field.type;
            }
            names.push_back(field.name);
        }
        for (std::uint64_t component = 0; type.form == Type::Form::Vector && component < type.length;
             ++component) {
            if (name == componentName(component, type.length) || name == componentName(component, 16)) {
                offset += component * sizeOf(type.scalar);
                return nullptr;
            }
        }
        refuse(concat("'", type.name, "' has no field '", name, "'", didYouMean(name, names)));
    }

    NodePointer bindElement(const Syntax& syntax)
    {
        const auto buffer = m_scope.buffer ? m_scope.buffer(syntax.text, syntax.after) : std::nullopt;
        if (!buffer)
            refuse(
                concat("'", syntax.text, "' is not a buffer that can be read here", suggestion(syntax.text)));
        auto index = syntax.operands.begin();
        std::uint64_t offset = 0;
        const Type* type = buffer->type; // null once a component is reached
        Scalar scalar = type->scalar;
        std::vector<Subscript> subscripts;
        subscripts.push_back({integer(*index++), buffer->count, type->size});
        if (syntax.path.empty() && type->form == Type::Form::Vector) {
            subscripts[0].limit *= subscripts[0].components = type->length;
            subscripts[0].componentStride = sizeOf(scalar);
            type = nullptr;
        }
        for (const std::string& step : syntax.path) {
            const bool isArray = type && type->form == Type::Form::Array;
            if (!type || (step == "[]" && !isArray && type->form != Type::Form::Vector))
                refuse(concat("the values of '", syntax.text, "' have no further parts; use one flat index"));
            if (step == "[]")
                subscripts.push_back(
                    {integer(*index++), type->length, isArray ? type->element().size : sizeOf(scalar)});
            type = step != "[]" ? member(*type, step, offset) : isArray ? &type->element() : nullptr;
            scalar = type ? type->scalar : scalar;
        }
        if (type && type->form != Type::Form::Scalar)
            refuse(concat("that part of '", syntax.text, "' is a ", type->name,
                          ", not a number; name a field, as in ", syntax.text, "[i].x"));
        return elementNode({syntax.text, syntax.after}, buffer->data, offset, scalar, std::move(subscripts));
    }

    const Scope& m_scope;
    const Place& m_place;
    std::vector<std::string> m_variables;
    bool m_watchesOverflow;
    std::uint64_t m_randomCalls = 0;
};

} // namespace

Evaluator::Evaluator(const Expression& expression, const Scope& scope, bool indexed)
    : m_evaluation{{}, 0, scope, expression.place(), indexed},
      m_root(Binder(scope, expression.place(), indexed).bind(expression.syntax()))
{
}

const Node& Evaluator::compute(std::span<const std::int64_t> indices)
{
    m_evaluation.variables.assign(1, {indices.data(), false});
    m_root->compute(m_evaluation, indices.size(), nullptr);
    m_root->spread(indices.size());
    return *m_root;
}

Number Evaluator::at(std::int64_t index)
{
    return compute({&index, 1}).at(0);
}

Expression expressionOf(const Value& value)
{
    if (!value.text())
        fail(Cause::Usage,
             concat("expected a number or an expression, not ", value.list() ? "an array" : "a table"),
             value.place);
    return Expression(*value.text(), value.place);
}

Number evaluate(const Value& value, const Scope& scope)
{
    const Expression expression = expressionOf(value);
    if (expression.syntax().kind == Syntax::Kind::Literal)
        return expression.syntax().value;
    return Evaluator(expression, scope, false).at(0);
}

std::uint64_t evaluateCount(const Value& value, const Scope& scope, std::uint64_t least)
{
    const Number number = evaluate(value, scope);
    const double real = toDouble(number);
    if (real != std::floor(real) || real < static_cast<double>(least) || real > 0x1p53)
        fail(Cause::Usage, concat("needs a whole number from ", least, " to 2^53, not ", numberText(number)),
             value.place);
    return static_cast<std::uint64_t>(real);
}

} // namespace ks
