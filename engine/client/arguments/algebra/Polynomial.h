// A polynomial with integer coefficients, in symbols that a table of Symbols explains.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

namespace ks::guessing {

using SymbolId = std::size_t;

/// Coefficients wrap on overflow; isModest() tells whether one is worth keeping.
class Polynomial {
public:
    using Monomial = std::vector<SymbolId>; ///< Ascending; a power repeats its symbol.

    Polynomial(std::int64_t constant = 0);
    Polynomial(Monomial monomial, std::int64_t coefficient);
    static Polynomial of(SymbolId symbol) { return {{symbol}, 1}; }

    const std::map<Monomial, std::int64_t>& terms() const { return m_terms; }
    std::int64_t constantTerm() const;
    std::optional<std::int64_t> asConstant() const;
    std::optional<SymbolId> asSymbol() const;
    std::vector<SymbolId> symbols() const; ///< Ascending.
    bool has(SymbolId symbol) const;
    bool isModest() const;

    /// The `a` and `b` of `a * symbol + b`, where `b` lacks the symbol.
    std::pair<Polynomial, Polynomial> split(SymbolId symbol) const;
    Polynomial with(SymbolId symbol, const Polynomial& value) const;
    /// The quotient of the terms that the divisor divides, and the other terms.
    std::pair<Polynomial, Polynomial> dividedBy(const Polynomial& divisor) const;

    Polynomial& operator+=(const Polynomial& other);
    friend Polynomial operator+(Polynomial a, const Polynomial& b) { return a += b; }
    friend Polynomial operator*(const Polynomial& a, const Polynomial& b);
    friend Polynomial operator-(const Polynomial& a) { return a * -1; }
    friend Polynomial operator-(Polynomial a, const Polynomial& b) { return a += -b; }
    auto operator<=>(const Polynomial&) const = default;

private:
    void add(const Monomial& monomial, std::int64_t coefficient);

    std::map<Monomial, std::int64_t> m_terms;
};

} // namespace ks::guessing
