// A function's body as a plain tree.
//
// Before version 17 libclang does not say which operator an expression has. It does print a function with its
// macros expanded, in a regular form whose spacing tells `a < b` from `f<int>` and `a * b` from `T *p`. The
// tree is read from that text.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ks::syntax {

struct Code {
    enum class Kind {
        Nothing,
        Integer,
        Real,
        Name,   ///< Without its namespaces; `parts` are its template arguments, as Nothing with a text.
        Prefix, ///< `text` is the operator, here and in the next two.
        Postfix,
        Binary,
        Conditional,
        Call, ///< What is called, then the arguments.
        Index,
        Member, ///< `p->x` is read as `(*p).x`.
        Cast,   ///< `text` is the type.
        SizeOf, ///< `text` is what stands in the brackets.
        List,   ///< Braces.
        Opaque, ///< Something that is not understood, with the operands that are.
        Block,
        Sequence, ///< Statements that share the enclosing scope.
        Declare,  ///< The type as Nothing, the initial value, then each array extent.
        Lambda,   ///< `auto text = […](…) {…}`: its parameters as declarations, then its body.
        If,       ///< Condition, then, else.
        Loop,     ///< Condition, body, step.
        Switch,   ///< The value, then a block for each run of labels.
        Return,
        Break,
        Continue,
    };

    Kind kind = Kind::Nothing;
    std::string text;
    std::vector<Code> parts;
    std::int64_t value = 0;

    bool is(Kind wanted, std::string_view spelt) const { return kind == wanted && text == spelt; }
};

/// Takes a function as clang prints it. It never fails: a statement that it cannot read becomes Opaque.
Code parseBody(std::string_view function);

/// Takes an expression as a person wrote it. Gives Opaque if it cannot be read.
Code parseExpression(std::string_view text);

} // namespace ks::syntax
