// Writes an expression as OpenCL C, for a device to compute what the interpreter would.
#pragma once

#include "engine/common/expression/Operations.h"

#include <functional>

namespace ks {

/// Thrown where a device could give another value than the interpreter.
struct NeedsInterpreter {};

/// The code calls the functions of `buffers/DeviceFunctions.h`. Where the interpreter would fail, it sets
/// `failed` and goes on. Numbers are parameters, so that the code stays the same when they change.
class CodeWriter {
public:
    /// A `long` or a `double` of the code.
    struct Term {
        std::string name;
        bool real = false;
        std::size_t depth = 0; ///< Of the block that defines it.
        bool exact = true; ///< False after exp() and its like, whose last digits differ between libraries.
    };

    struct Input {
        std::string buffer;
        bool after = false;

        bool operator==(const Input&) const = default;
    };

    /// In a formula, `$0` stands for the first operand. Its place is outside all loops that it can be.
    Term define(bool real, std::string_view formula, const std::vector<Term>& operands);
    void failIf(std::string_view formula, const std::vector<Term>& operands);

    Term constant(std::uint64_t bits, bool real = false);
    /// `i` first, then those of the open reductions.
    const std::vector<Term>& variables() const { return m_variables; }
    Term apply(const Operation& operation, bool takesUnsigned, const std::vector<Term>& operands);
    /// All terms are doubles: the operands of an integer operation, and what it gave.
    void failIfWrapped(const Operation& operation, const std::vector<Term>& operands, const Term& result);
    Term cast(const Term& value, bool isUnsigned, Scalar scalar);
    Term read(const Input& input, Scalar scalar, const Term& offset);
    /// `branch` writes the one that is asked for.
    Term choose(const Term& condition, bool real, const std::function<Term(bool)>& branch);
    /// `combine` has the total as `$0` and the term as `$1`. It may set `failed`.
    Term reduce(const Term& from, const Term& to, const Term& identity, std::string_view combine,
                const std::function<Term()>& term);

    /// Statements that need `i`, `failed` and `steps`, the constants as `c0`… and the inputs as `b0`….
    const std::string& body() const { return m_blocks.front().text; }
    const std::vector<std::uint64_t>& constants() const { return m_constants; }
    const std::vector<Input>& inputs() const { return m_inputs; }
    bool hasLoops() const { return m_hasLoops; }

private:
    struct Block {
        std::string text;
        bool isLoop = false;
    };

    std::size_t depthFor(const std::vector<Term>& operands) const;
    Term declare(bool real, std::string_view first);
    void close(std::string_view head);

    std::vector<Block> m_blocks{{}};
    std::vector<Term> m_variables{{"i"}};
    std::vector<std::uint64_t> m_constants;
    std::vector<Input> m_inputs;
    std::size_t m_names = 0;
    bool m_hasLoops = false;
};

/// A scalar type as the device's functions take it.
std::uint64_t formOf(Scalar scalar);

} // namespace ks
