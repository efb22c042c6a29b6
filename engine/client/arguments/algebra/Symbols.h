// What the symbols of polynomials stand for: arguments, ids, loop counters, and whatever is no polynomial.
#pragma once

#include "engine/client/arguments/algebra/Polynomial.h"

#include <deque>
#include <set>
#include <string>

namespace ks::guessing {

/// Something that holds where a statement runs: `value >= 0`, or else `value != 0`.
struct Fact {
    Polynomial value;
    bool isNonZero = false;
    bool isVague = false; ///< It stands for a condition that cannot be put that way.
};

using Facts = std::vector<std::size_t>; ///< Indices for Symbols::fact().

/// A bit for each id and each buffer that a value is computed from.
using Origins = std::uint64_t;

struct Symbol {
    enum class Kind {
        Named,   ///< An argument or a size: the same for every work-item.
        Id,      ///< Of a work-item in its group, or of a group.
        Counter, ///< The passes that a loop has made.
        Loaded,  ///< An integer from a buffer.
        Unknown,
        Choice,
        Quotient, ///< Of `a` and `b`, as are the rest. It rounds down.
        Ceiling,
        Remainder,
        Minimum,
        Maximum,
        Power, ///< Two to the `a`.
    };

    struct Alternative {
        Polynomial value;
        Facts facts;
    };

    Kind kind = Kind::Unknown;
    std::string name; ///< Of a Named one, its text in an expression.
    Polynomial a, b;
    std::optional<Polynomial> lower, upper; ///< Both are included.
    std::vector<Alternative> alternatives;
    Origins origins = 0;
    std::size_t memory = 0; ///< Of a Loaded one.
    bool varies = true;     ///< Between work-items or passes, so no expression can name it.

    // Of a Named one.
    double value = 64;
    std::optional<Polynomial> definition; ///< It takes the place of `value`.
};

class Symbols {
public:
    /// Sample 0 has the Named symbols' values. The others vary them, to tell an accident from a rule.
    static constexpr int sampleCount = 5;

    Symbol& operator[](SymbolId id) { return m_symbols[id]; }
    const Symbol& operator[](SymbolId id) const { return m_symbols[id]; }
    std::size_t size() const { return m_symbols.size(); }
    const Fact& fact(std::size_t index) const { return m_facts[index]; }

    SymbolId add(Symbol symbol);
    SymbolId named(std::string name, double value = 64);
    Polynomial unknown(Origins origins, std::optional<Polynomial> lower = {},
                       std::optional<Polynomial> upper = {});
    /// The same symbol for the same kind, name and `a`.
    Polynomial shared(Symbol symbol);
    /// Adds the fact, and the plainer ones that follow from it.
    void assume(const Fact& fact, Facts& facts);

    Polynomial quotient(const Polynomial& a, const Polynomial& b);
    Polynomial ceiling(const Polynomial& a, const Polynomial& b) { return quotient(a - 1, b) + 1; }
    Polynomial remainder(const Polynomial& a, const Polynomial& b);
    Polynomial minimum(const Polynomial& a, const Polynomial& b);
    Polynomial maximum(const Polynomial& a, const Polynomial& b);
    Polynomial power(const Polynomial& exponent);
    Polynomial choice(std::vector<Symbol::Alternative> alternatives);
    /// Rewrites `a - a / b * b` as a remainder.
    Polynomial withRemainders(Polynomial sum);

    bool varies(const Polynomial& value) const;
    Origins originsOf(const Polynomial& value) const;
    /// Those of the value, and all that they are made of.
    std::set<SymbolId> within(const Polynomial& value) const;
    /// With the definitions in place of the Named symbols that have one and that `kept` lacks.
    Polynomial expanded(const Polynomial& value, const std::set<SymbolId>& kept = {});

    /// A symbol that varies counts as a small positive number.
    double evaluate(const Polynomial& value, int sample = 0) const;
    bool isAlwaysAtLeast(const Polynomial& a, const Polynomial& b) const;
    /// The one that is always larger, or else their maximum.
    Polynomial larger(const Polynomial& a, const Polynomial& b);
    /// In the language of experiments. The value must not vary.
    std::string text(const Polynomial& value) const;

private:
    Polynomial operation(Symbol::Kind kind, const Polynomial& a, const Polynomial& b);
    double valueOf(SymbolId id, int sample) const;
    std::string termText(Polynomial term) const;
    std::string symbolText(SymbolId id) const;

    std::deque<Symbol> m_symbols;
    std::deque<Fact> m_facts;
    std::map<std::tuple<Symbol::Kind, std::string, Polynomial, Polynomial>, SymbolId> m_shared;
};

} // namespace ks::guessing
