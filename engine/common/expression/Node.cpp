#include "engine/common/expression/Node.h"

#include "engine/common/base/Text.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace ks {
namespace {

using Int = std::int64_t;
using Bits = std::uint64_t;
using Term = CodeWriter::Term;

/// Fails at the first active position where `isBad`. With `uniform`, position 0 stands for all `count`.
template <class IsBad, class Describe>
void refuseWhere(const Evaluation& evaluation, std::size_t count, Node::Mask mask, bool uniform, IsBad isBad,
                 Describe describe)
{
    for (std::size_t k = 0; k < count; ++k) {
        if ((!mask || mask[k]) && isBad(uniform ? 0 : k)) {
            const Evaluation::Variable& i = evaluation.variables[0];
            const std::string where =
                evaluation.indexed ? concat(" at i = ", i.values[i.uniform ? 0 : k]) : "";
            fail(Cause::Usage, describe(uniform ? 0 : k) + where, evaluation.place);
        }
    }
}

class Constant : public Node {
public:
    explicit Constant(Number value) : Node(std::holds_alternative<double>(value))
    {
        if (isFloatingPoint())
            doubles[0] = std::get<double>(value);
        else
            storeNumber(Scalar::Int64, value, reinterpret_cast<std::byte*>(integers.data()));
        uniform = true;
        isUnsigned = std::holds_alternative<Bits>(value);
    }
    void compute(Evaluation& evaluation, std::size_t, Mask) override
    {
        if (evaluation.rounding && isFloatingPoint() && doubles[0] != std::floor(doubles[0]))
            errors[0] = evaluation.rounding->step * std::abs(doubles[0]);
    }
    Term write(CodeWriter& code) const override
    {
        return code.constant(isFloatingPoint() ? std::bit_cast<Bits>(doubles[0]) : Bits(integers[0]),
                             isFloatingPoint());
    }
};

class VariableValue : public Node {
public:
    explicit VariableValue(std::size_t variable) : Node(false), m_variable(variable) {}
    void compute(Evaluation& evaluation, std::size_t count, Mask) override
    {
        const Evaluation::Variable& variable = evaluation.variables[m_variable];
        uniform = variable.uniform;
        std::copy_n(variable.values, uniform ? 1 : count, integers.begin());
    }
    Term write(CodeWriter& code) const override { return code.variables().at(m_variable); }

private:
    std::size_t m_variable;
};

class Cast : public Node {
public:
    Cast(NodePointer operand, Scalar scalar)
        : Node(ks::isFloatingPoint(scalar)), m_operand(std::move(operand)), m_scalar(scalar)
    {
        isUnsigned = scalar == Scalar::UInt64;
    }
    void compute(Evaluation& evaluation, std::size_t count, Mask mask) override
    {
        m_operand->compute(evaluation, count, mask);
        uniform = m_operand->uniform;
        count = uniform ? 1 : count;
        std::array<std::byte, 8 * blockSize> stored;
        m_operand->store(m_scalar, count, stored.data(), 8);
        if (evaluation.rounding && isFloatingPoint() && m_operand->isFloatingPoint())
            std::copy_n(m_operand->errors.begin(), count, errors.begin());
        if (isFloatingPoint())
            loadDoubles(m_scalar, stored.data(), 8, count, doubles.data());
        else
            loadIntegers(m_scalar, stored.data(), 8, count, integers.data());
    }
    Term write(CodeWriter& code) const override
    {
        return code.cast(m_operand->write(code), m_operand->isUnsigned, m_scalar);
    }

private:
    NodePointer m_operand;
    Scalar m_scalar;
};

/// A node that computes all its operands, and then one value if they are all uniform.
class Eager : public Node {
public:
    Eager(bool real, std::vector<NodePointer> operands) : Node(real), m_operands(std::move(operands)) {}

protected:
    /// Gives the number of values to compute.
    std::size_t computeOperands(Evaluation& evaluation, std::size_t count, Mask mask,
                                bool mayBeUniform = true)
    {
        uniform = mayBeUniform;
        for (const NodePointer& operand : m_operands) {
            operand->compute(evaluation, count, mask);
            uniform = uniform && operand->uniform;
        }
        if (uniform)
            return 1;
        for (const NodePointer& operand : m_operands)
            operand->spread(count);
        return count;
    }

    std::vector<Term> writeOperands(CodeWriter& code) const
    {
        std::vector<Term> terms;
        for (const NodePointer& operand : m_operands)
            terms.push_back(operand->write(code));
        return terms;
    }

    std::vector<NodePointer> m_operands;
};

class Apply : public Eager {
public:
    Apply(const Operation& operation, bool real, std::vector<NodePointer> operands, bool watchesOverflow)
        : Eager(real, std::move(operands)),
          m_operation(operation),
          m_watchesOverflow(watchesOverflow && !real && mayOverflow(operation))
    {
        const bool shifts = operation.name == "<<" || operation.name == ">>";
        m_takesUnsigned =
            shifts ? m_operands[0]->isUnsigned : std::ranges::any_of(m_operands, &Node::isUnsigned);
        m_integerLoop = m_takesUnsigned ? unsignedLoopOf(operation) : operation.integers;
        isUnsigned = m_takesUnsigned && !operation.givesInteger && operation.name != "popcount";
        for (std::size_t k = 0; k < 3; ++k) {
            const Node& operand = *m_operands[std::min(k, m_operands.size() - 1)];
            m_integers[k] = operand.integers.data();
            m_doubles[k] = operand.doubles.data();
        }
    }
    void compute(Evaluation& evaluation, std::size_t count, Mask mask) override
    {
        const std::size_t values = computeOperands(evaluation, count, mask);
        if (isFloatingPoint()) {
            m_operation.doubles(m_doubles.data(), doubles.data(), values);
            if (evaluation.rounding)
                propagateErrors(evaluation.rounding->step, values);
            return;
        }
        const Int* divisors = m_integers[1];
        if (m_operation.divides &&
            std::count(divisors, divisors + (m_operands[1]->uniform ? 1 : values), 0)) {
            refuseWhere(
                evaluation, count, mask, uniform, [&](std::size_t k) { return divisors[k] == 0; },
                [](std::size_t) { return std::string("division by zero"); });
        }
        m_integerLoop(m_integers.data(), integers.data(), values);
        if (m_watchesOverflow)
            noteOverflow(evaluation, count, mask);
    }
    Term write(CodeWriter& code) const override
    {
        const std::vector<Term> operands = writeOperands(code);
        Term result = code.apply(m_operation, m_takesUnsigned, operands);
        if (m_watchesOverflow) {
            std::vector<Term> reals;
            for (std::size_t k = 0; k < operands.size(); ++k)
                reals.push_back(code.cast(operands[k], m_operands[k]->isUnsigned, Scalar::Double));
            code.failIfWrapped(m_operation, reals, code.cast(result, isUnsigned, Scalar::Double));
        }
        return result;
    }

private:
    void noteOverflow(Evaluation& evaluation, std::size_t count, Mask mask) const
    {
        const std::size_t values = uniform ? 1 : count;
        std::array<std::array<double, blockSize>, 2> reals;
        for (std::size_t which = 0; which < 2; ++which) {
            const Node& operand = *m_operands[std::min(which, m_operands.size() - 1)];
            for (std::size_t k = 0; k < values; ++k)
                reals[which][k] = operand.integerAsDouble(operand.integers[k]);
        }
        const std::array<const double*, 3> operands = {reals[0].data(), reals[1].data(), reals[1].data()};
        std::array<double, blockSize> exact;
        unwrappedOf(m_operation).doubles(operands.data(), exact.data(), values);
        for (std::size_t k = 0; k < count; ++k) {
            const std::size_t at = uniform ? 0 : k;
            if ((!mask || mask[k]) && hasWrapped(exact[at], integerAsDouble(integers[at])))
                return evaluation.noteOverflow(k);
        }
    }

    /// Moves each operand by its error in both directions. Of the two effects the smaller counts, so that the
    /// jump of floor() or fmod() does not become a tolerance.
    void propagateErrors(double step, std::size_t count)
    {
        const std::string_view name = m_operation.name;
        const bool selects = name.ends_with("min") || name.ends_with("max") || name == "clamp";
        for (std::size_t k = 0; k < count; ++k)
            errors[k] = selects ? 0 : step * std::abs(doubles[k]);
        for (std::size_t which = 0; which < m_operands.size(); ++which) {
            const Node& operand = *m_operands[which];
            std::array<std::array<double, blockSize>, 2> results;
            for (const std::size_t side : {0U, 1U}) {
                std::array<double, blockSize> moved;
                for (std::size_t k = 0; k < count; ++k)
                    moved[k] = operand.doubles[k] + (side ? 1 : -1) * operand.errors[k];
                std::array<const double*, 3> operands = m_doubles;
                operands[which] = moved.data();
                m_operation.doubles(operands.data(), results[side].data(), count);
            }
            for (std::size_t k = 0; k < count; ++k) {
                const double down = std::abs(results[0][k] - doubles[k]),
                             up = std::abs(results[1][k] - doubles[k]);
                double effect = selects ? std::fmax(down, up) : std::fmin(down, up);
                // A kernel is expected to reduce a large angle before it loses its digits.
                effect = name == "sin" || name == "cos" ? std::min(effect, 8 * step) : effect;
                errors[k] = std::isfinite(effect) ? std::hypot(errors[k], effect) : errors[k];
            }
        }
    }

    const Operation& m_operation;
    bool m_watchesOverflow;
    bool m_takesUnsigned;
    Operation::Loop<Int> m_integerLoop;
    std::array<const Int*, 3> m_integers{};
    std::array<const double*, 3> m_doubles{};
};

class Conditional : public Node {
public:
    Conditional(NodePointer condition, NodePointer yes, NodePointer no)
        : Node(yes->isFloatingPoint()),
          m_condition(std::move(condition)),
          m_branches{std::move(no), std::move(yes)}
    {
        isUnsigned = m_branches[0]->isUnsigned || m_branches[1]->isUnsigned;
    }
    void compute(Evaluation& evaluation, std::size_t count, Mask mask) override
    {
        m_condition->compute(evaluation, count, mask);
        m_condition->spread(count);
        for (const bool wanted : {false, true}) {
            std::array<std::uint8_t, blockSize> taken;
            std::uint8_t any = 0;
            for (std::size_t k = 0; k < count; ++k)
                any |= taken[k] = (!mask || mask[k]) && (m_condition->integers[k] != 0) == wanted;
            if (!any)
                continue;
            Node& branch = *m_branches[wanted];
            branch.compute(evaluation, count, taken.data());
            branch.spread(count);
            for (std::size_t k = 0; isFloatingPoint() && k < count; ++k)
                doubles[k] = taken[k] ? branch.doubles[k] : doubles[k];
            for (std::size_t k = 0; evaluation.rounding && isFloatingPoint() && k < count; ++k)
                errors[k] = taken[k] ? branch.errors[k] : errors[k];
            for (std::size_t k = 0; !isFloatingPoint() && k < count; ++k)
                integers[k] = taken[k] ? branch.integers[k] : integers[k];
        }
    }
    Term write(CodeWriter& code) const override
    {
        return code.choose(m_condition->write(code), isFloatingPoint(),
                           [&](bool wanted) { return m_branches[wanted]->write(code); });
    }

private:
    NodePointer m_condition;
    std::array<NodePointer, 2> m_branches;
};

/// A hash of the seed and the variables, so that a value does not depend on the order of evaluation.
/// Stored experiments rely on these numbers: they must never change.
class Random : public Eager {
public:
    Random(Bits seed, bool real, std::vector<NodePointer> bounds)
        : Eager(real, std::move(bounds)), m_seed(seed)
    {
    }
    void compute(Evaluation& evaluation, std::size_t count, Mask mask) override
    {
        computeOperands(evaluation, count, mask, false);
        std::array<Bits, blockSize> bits;
        std::fill_n(bits.begin(), count, m_seed);
        for (const Evaluation::Variable& variable : evaluation.variables) {
            for (std::size_t k = 0; k < count; ++k)
                bits[k] = mixed(bits[k] +
                                (Bits(variable.values[variable.uniform ? 0 : k]) + 1) * 0x9e3779b97f4a7c15);
        }
        const Node &low = *m_operands[0], &high = *m_operands[1];
        if (isFloatingPoint()) {
            // One float ULP below 1, so that random(0, 1) stays below 1 in a buffer of floats.
            for (std::size_t k = 0; k < count; ++k)
                doubles[k] = low.doubles[k] + (high.doubles[k] - low.doubles[k]) *
                                                  std::min(double(Int(bits[k] >> 11)) * 0x1p-53, 1 - 0x1p-24);
            return;
        }
        refuseWhere(
            evaluation, count, mask, false,
            [&](std::size_t k) { return high.integers[k] <= low.integers[k]; },
            [](std::size_t) {
                return std::string("randint(low, high) excludes high, so it needs low < high");
            });
        for (std::size_t k = 0; k < count; ++k) {
            const Bits range = Bits(high.integers[k]) - Bits(low.integers[k]);
            integers[k] =
                Int(Bits(low.integers[k]) + Bits((static_cast<__uint128_t>(bits[k]) * range) >> 64));
        }
    }
    Term write(CodeWriter& code) const override
    {
        std::vector<Term> terms = writeOperands(code);
        if (!isFloatingPoint())
            code.failIf("$1 <= $0", terms);
        terms.push_back(code.constant(m_seed));
        for (const Term& variable : code.variables())
            terms[2] = code.define(false, "mixed($0, $1)", {terms[2], variable});
        return code.define(isFloatingPoint(),
                           isFloatingPoint() ? "$0 + ($1 - $0) * shareOf($2)"
                                             : "(ulong)$0 + mul_hi((ulong)$2, (ulong)$1 - (ulong)$0)",
                           terms);
    }

private:
    /// SplitMix64's finaliser.
    static Bits mixed(Bits x)
    {
        x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
        x = (x ^ x >> 27) * 0x94d049bb133111eb;
        return x ^ x >> 31;
    }

    Bits m_seed;
};

class Element : public Node {
public:
    Element(CodeWriter::Input input, const std::byte* data, Bits offset, Scalar scalar,
            std::vector<Subscript> subscripts)
        : Node(ks::isFloatingPoint(scalar)),
          m_input(std::move(input)),
          m_data(data),
          m_offset(offset),
          m_scalar(scalar),
          m_subscripts(std::move(subscripts))
    {
        isUnsigned = scalar == Scalar::UInt64;
    }
    void compute(Evaluation& evaluation, std::size_t count, Mask mask) override
    {
        uniform = true;
        for (const Subscript& subscript : m_subscripts) {
            subscript.index->compute(evaluation, count, mask);
            uniform = uniform && subscript.index->uniform;
        }
        const std::size_t values = uniform ? 1 : count;
        std::array<Int, blockSize> offsets;
        std::fill_n(offsets.begin(), values, Int(m_offset));
        for (const Subscript& subscript : m_subscripts) {
            subscript.index->spread(values);
            const Int* indices = subscript.index->integers.data();
            if (addOffsets(subscript, values, offsets.data()))
                continue;
            refuseWhere(
                evaluation, count, mask, uniform,
                [&](std::size_t k) { return Bits(indices[k]) >= subscript.limit; },
                [&](std::size_t k) {
                    return concat("index ", indices[k], " is outside '", m_input.buffer, "', which has ",
                                  counted(subscript.limit, "value"), ",");
                });
        }
        if (isFloatingPoint())
            gatherDoubles(m_scalar, m_data, 1, offsets.data(), values, doubles.data());
        else
            gatherIntegers(m_scalar, m_data, 1, offsets.data(), values, integers.data());
    }
    Term write(CodeWriter& code) const override
    {
        Term offset{concat(m_offset)};
        for (const Subscript& subscript : m_subscripts) {
            if (m_offset % sizeOf(m_scalar) != 0 || subscript.stride % sizeOf(m_scalar) != 0)
                throw NeedsInterpreter(); // a packed struct
            const std::vector<Term> bounded = {subscript.index->write(code), code.constant(subscript.limit)};
            code.failIf("(ulong)$0 >= (ulong)$1", bounded);
            offset =
                code.define(false,
                            concat("$0 + (ulong)$1 / ", subscript.components, " * ", subscript.stride,
                                   " + (ulong)$1 % ", subscript.components, " * ", subscript.componentStride),
                            {offset, code.define(false, "(ulong)$0 < (ulong)$1 ? $0 : 0", bounded)});
        }
        return code.read(m_input, m_scalar, offset);
    }

private:
    /// An index out of range counts as 0, and makes the result false.
    static bool addOffsets(const Subscript& subscript, std::size_t count, Int* offsets)
    {
        const Int* indices = subscript.index->integers.data();
        const Bits limit = subscript.limit, stride = subscript.stride, components = subscript.components;
        bool inside = true;
        for (std::size_t k = 0; k < count; ++k) {
            const Bits index = Bits(indices[k]);
            if (index >= limit)
                inside = false;
            else
                offsets[k] += Int(components == 1 ? index * stride
                                                  : index / components * stride +
                                                        index % components * subscript.componentStride);
        }
        return inside;
    }

    CodeWriter::Input m_input;
    const std::byte* m_data;
    Bits m_offset;
    Scalar m_scalar;
    std::vector<Subscript> m_subscripts;
};

} // namespace

Node::Node(bool real) : integers(real ? 0 : blockSize), doubles(real ? blockSize : 0), errors(doubles.size())
{
}

Number Node::at(std::size_t k) const
{
    return isFloatingPoint() ? Number(doubles[k])
           : isUnsigned      ? Number(Bits(integers[k]))
                             : Number(integers[k]);
}

void Node::store(Scalar scalar, std::size_t count, std::byte* to, std::size_t stride) const
{
    if (isFloatingPoint())
        storeDoubles(scalar, doubles.data(), count, to, stride);
    else
        (isUnsigned ? storeUnsigned : storeIntegers)(scalar, integers.data(), count, to, stride);
}

void Node::spread(std::size_t count)
{
    if (uniform && isFloatingPoint()) {
        std::fill_n(doubles.begin(), count, double(doubles[0]));
        std::fill_n(errors.begin(), count, double(errors[0]));
    } else if (uniform) {
        std::fill_n(integers.begin(), count, Int(integers[0]));
    }
}

NodePointer constantNode(Number value)
{
    return std::make_unique<Constant>(value);
}
NodePointer variableNode(std::size_t variable)
{
    return std::make_unique<VariableValue>(variable);
}
NodePointer castNode(NodePointer operand, Scalar scalar)
{
    return std::make_unique<Cast>(std::move(operand), scalar);
}

NodePointer widenedNode(NodePointer operand, bool real)
{
    return operand->isFloatingPoint() == real
               ? std::move(operand)
               : castNode(std::move(operand), real ? Scalar::Double : Scalar::Int64);
}

NodePointer operationNode(const Operation& operation, std::vector<NodePointer> operands, bool watchesOverflow)
{
    const bool real = !operation.integers || std::ranges::any_of(operands, &Node::isFloatingPoint);
    for (NodePointer& operand : operands)
        operand = widenedNode(std::move(operand), real);
    return widenedNode(std::make_unique<Apply>(operation, real, std::move(operands), watchesOverflow),
                       real && !operation.givesInteger);
}

NodePointer choiceNode(NodePointer condition, NodePointer yes, NodePointer no)
{
    return std::make_unique<Conditional>(std::move(condition), std::move(yes), std::move(no));
}

NodePointer randomNode(std::uint64_t seed, NodePointer low, NodePointer high)
{
    const bool real = low->isFloatingPoint();
    std::vector<NodePointer> bounds;
    bounds.push_back(std::move(low));
    bounds.push_back(std::move(high));
    return std::make_unique<Random>(seed, real, std::move(bounds));
}

NodePointer elementNode(CodeWriter::Input input, const std::byte* data, std::uint64_t offset, Scalar scalar,
                        std::vector<Subscript> subscripts)
{
    return std::make_unique<Element>(std::move(input), data, offset, scalar, std::move(subscripts));
}

} // namespace ks
