// Binds an expression's names and computes it.
#pragma once

#include "engine/common/expression/Expression.h"
#include "engine/common/expression/Node.h"
#include "engine/common/values/Value.h"

#include <span>

namespace ks {

class Evaluator {
public:
    /// With `indexed`, `i` is the index. Fails with Cause::Usage on a name that the scope lacks.
    Evaluator(const Expression& expression, const Scope& scope, bool indexed);

    bool isFloatingPoint() const { return m_root->isFloatingPoint(); }
    const Node& root() const { return *m_root; }
    /// Computes one value for each of up to blockSize indices; they last until the next call.
    const Node& compute(std::span<const std::int64_t> indices);
    Number at(std::int64_t index);
    /// From now on, the values come with their errors.
    void trackErrors(const Rounding& rounding) { m_evaluation.rounding = rounding; }
    /// The terms of sum() and its like that it has computed so far.
    std::uint64_t work() const { return m_evaluation.work; }
    /// The least index so far whose value has passed 64 bits, if the scope watches for that.
    std::optional<std::int64_t> overflowAt() const { return m_evaluation.overflowAt; }

private:
    Evaluation m_evaluation;
    NodePointer m_root;
};

/// These fail at the value's place if it is an array or a table, or of the wrong kind.
Expression expressionOf(const Value& value);
Number evaluate(const Value& value, const Scope& scope);
std::uint64_t evaluateCount(const Value& value, const Scope& scope, std::uint64_t least = 1);

} // namespace ks
