// One step of a bound expression. It computes a block of values at a time, which spreads the cost of
// interpreting over many.
#pragma once

#include "engine/common/expression/CodeWriter.h"
#include "engine/common/expression/Scope.h"

#include <cmath>
#include <memory>

namespace ks {

inline constexpr std::size_t blockSize = 512;

/// How exactly a kernel can be asked to compute.
struct Rounding {
    double step = 0;     ///< The error of one operation, as a share of its result.
    double relative = 0; ///< The most that a whole sum is off, as a share of its largest partial sum.
};

/// What all nodes of one expression share.
struct Evaluation {
    /// The values of `i` or of a reduction's variable: one for each position of the block, or one for all.
    struct Variable {
        const std::int64_t* values = nullptr;
        bool uniform = true;
    };

    std::vector<Variable> variables; ///< `i` first, then from the outermost reduction inwards.
    std::uint64_t work = 0;          ///< Terms that reductions have computed.
    Scope scope;
    Place place;
    bool indexed = false;                   ///< `i` has a meaning, so that errors may name it.
    std::optional<Rounding> rounding;       ///< With it, nodes work out their `errors` too.
    std::optional<std::int64_t> overflowAt; ///< The least `i` at which a watched integer has wrapped.

    void noteOverflow(std::size_t position)
    {
        const std::int64_t i = variables[0].values[variables[0].uniform ? 0 : position];
        overflowAt = std::min(overflowAt.value_or(i), i);
    }
};

/// A result that has wrapped is a multiple of 2^64 from the true one, which even a double can tell.
inline bool hasWrapped(double exact, double result)
{
    return std::abs(exact - result) > 0x1p62;
}

class Node {
public:
    /// One flag for each position, or null for all. What is not active may hold anything and never fails:
    /// that is how `i > 0 ? x[i - 1] : 0` works.
    using Mask = const std::uint8_t*;

    explicit Node(bool real);
    virtual ~Node() = default;

    virtual void compute(Evaluation& evaluation, std::size_t count, Mask mask) = 0;
    /// The same computation for a device. Throws NeedsInterpreter.
    virtual CodeWriter::Term write(CodeWriter& code) const = 0;
    /// Afterwards all `count` values are valid, even if they are uniform.
    void spread(std::size_t count);

    bool isFloatingPoint() const { return !doubles.empty(); }

    Number at(std::size_t k) const;
    double integerAsDouble(std::int64_t bits) const
    {
        return isUnsigned ? static_cast<double>(static_cast<std::uint64_t>(bits)) : static_cast<double>(bits);
    }
    /// Converts the values as a C cast would.
    void store(Scalar scalar, std::size_t count, std::byte* to, std::size_t stride) const;

    std::vector<std::int64_t> integers;
    std::vector<double> doubles;
    /// For each of the doubles, how far a right computation may be from it. Numbers that are read from
    /// buffers are exact, and each operation adds its rounding to what its operands bring along.
    std::vector<double> errors;
    bool isUnsigned = false; ///< The integers hold the bits of unsigned values.
    bool uniform = false;    ///< Only the first value is valid, and stands for all.
};

using NodePointer = std::unique_ptr<Node>;

/// One index of an element: `x[k]` has one, `p[k].taps[j]` two.
struct Subscript {
    NodePointer index;
    std::uint64_t limit = 0, stride = 0;
    std::uint64_t components = 1, componentStride = 0; ///< With several components, the index counts them.
};

NodePointer constantNode(Number value);
NodePointer variableNode(std::size_t variable);
/// Leaves the operand as it is if it has that type already.
NodePointer widenedNode(NodePointer operand, bool real);
NodePointer castNode(NodePointer operand, Scalar scalar);
NodePointer operationNode(const Operation& operation, std::vector<NodePointer> operands,
                          bool watchesOverflow);
/// The condition is an integer, and both branches have one type.
NodePointer choiceNode(NodePointer condition, NodePointer yes, NodePointer no);
/// Uniform in [low, high): floating-point if the bounds are.
NodePointer randomNode(std::uint64_t seed, NodePointer low, NodePointer high);
/// `offset` is that of the field within an element.
NodePointer elementNode(CodeWriter::Input input, const std::byte* data, std::uint64_t offset, Scalar scalar,
                        std::vector<Subscript> subscripts);
/// sum(k, from, to, (key == bin) * weight), where only `bin` depends on anything but k: it takes one pass.
NodePointer histogramNode(NodePointer from, NodePointer to, NodePointer key, NodePointer weight,
                          NodePointer bin, bool watchesOverflow);
NodePointer reductionNode(const std::string& name, NodePointer from, NodePointer to, NodePointer term,
                          bool watchesOverflow);

} // namespace ks
