// The expression language of experiments, parsed: C's operators and maths over 64-bit integers and doubles.
#pragma once

#include "engine/common/base/Error.h"
#include "engine/common/values/Scalar.h"

#include <set>
#include <vector>

namespace ks {

struct Syntax {
    enum class Kind {
        Literal,
        Name,     ///< "n", or with dots, "x.count".
        Operator, ///< `text` is its sign, or "?"; the number of operands tells unary from binary.
        Call,     ///< A cast is a call of the type's name.
        Element,  ///< x[k], after(x)[k], p[k].pos.x, p[k].taps[j]
    };

    Kind kind = Kind::Literal;
    std::string text;
    Number value;
    std::vector<Syntax> operands;  ///< Of an element: its index, then one for each "[]" in `path`.
    std::vector<std::string> path; ///< Of an element: field names and "[]".
    bool after = false;
};

class Expression {
public:
    /// Fails with Cause::Usage at `place`, saying where in the text the fault is.
    explicit Expression(std::string_view text, Place place = {});

    const Syntax& syntax() const { return m_syntax; }
    const Place& place() const { return m_place; }

    /// The names that it reads as numbers, `i` among them, but not those that sum() and its like bind.
    std::set<std::string> names() const;
    /// The buffers that it reads: as they were before, or with `after`, through after().
    std::set<std::string> buffers(bool after) const;

private:
    Syntax m_syntax;
    Place m_place;
};

/// sum, max_of and min_of, whose first argument names a variable.
bool isReduction(const Syntax& syntax);

/// As Expression::names().
std::set<std::string> freeNames(const Syntax& syntax);

} // namespace ks
