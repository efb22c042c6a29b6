#include "engine/client/arguments/algebra/Polynomial.h"

#include <algorithm>

namespace ks::guessing {

Polynomial::Polynomial(std::int64_t constant)
{
    add({}, constant);
}

Polynomial::Polynomial(Monomial monomial, std::int64_t coefficient)
{
    std::ranges::sort(monomial);
    add(monomial, coefficient);
}

void Polynomial::add(const Monomial& monomial, std::int64_t coefficient)
{
    if (coefficient == 0)
        return;
    const auto term = m_terms.try_emplace(monomial, 0).first;
    __builtin_add_overflow(term->second, coefficient, &term->second);
    if (term->second == 0)
        m_terms.erase(term);
}

std::int64_t Polynomial::constantTerm() const
{
    return !m_terms.empty() && m_terms.begin()->first.empty() ? m_terms.begin()->second : 0;
}

std::optional<std::int64_t> Polynomial::asConstant() const
{
    return m_terms.empty() || m_terms.rbegin()->first.empty() ? std::optional(constantTerm()) : std::nullopt;
}

std::optional<SymbolId> Polynomial::asSymbol() const
{
    const auto term = m_terms.begin();
    return m_terms.size() == 1 && term->first.size() == 1 && term->second == 1 ? std::optional(term->first[0])
                                                                               : std::nullopt;
}

std::vector<SymbolId> Polynomial::symbols() const
{
    std::vector<SymbolId> found;
    for (const auto& [monomial, coefficient] : m_terms)
        found.insert(found.end(), monomial.begin(), monomial.end());
    std::sort(found.begin(), found.end());
    found.erase(std::unique(found.begin(), found.end()), found.end());
    return found;
}

bool Polynomial::has(SymbolId symbol) const
{
    for (const auto& [monomial, coefficient] : m_terms) {
        for (const SymbolId factor : monomial) {
            if (factor == symbol)
                return true;
        }
    }
    return false;
}

bool Polynomial::isModest() const
{
    constexpr std::int64_t largest = 1LL << 40;
    return m_terms.size() <= 48 && std::ranges::all_of(m_terms, [](const auto& term) {
               return term.first.size() <= 8 && term.second > -largest && term.second < largest;
           });
}

std::pair<Polynomial, Polynomial> Polynomial::split(SymbolId symbol) const
{
    return dividedBy(of(symbol));
}

Polynomial Polynomial::with(SymbolId symbol, const Polynomial& value) const
{
    if (!has(symbol))
        return *this;
    const auto [factor, rest] = split(symbol);
    return factor.with(symbol, value) * value + rest;
}

std::pair<Polynomial, Polynomial> Polynomial::dividedBy(const Polynomial& divisor) const
{
    if (divisor.m_terms.empty() || divisor == -1)
        return divisor == -1 ? std::pair(-*this, Polynomial()) : std::pair(Polynomial(), *this);
    const auto& [leading, scale] = *divisor.m_terms.rbegin();
    Polynomial quotient, rest;
    for (const auto& [monomial, coefficient] : m_terms) {
        if ((scale != -1 && coefficient % scale != 0) || coefficient == INT64_MIN ||
            !std::includes(monomial.begin(), monomial.end(), leading.begin(), leading.end())) {
            rest.m_terms.emplace_hint(rest.m_terms.end(), monomial, coefficient);
            continue;
        }
        Monomial left;
        std::set_difference(monomial.begin(), monomial.end(), leading.begin(), leading.end(),
                            std::back_inserter(left));
        quotient.add(left, coefficient / scale);
    }
    if (divisor.m_terms.size() == 1)
        return {quotient, rest};
    // A sum divides only where that leaves less than there was.
    rest = *this - quotient * divisor;
    return rest.m_terms.size() < m_terms.size() ? std::pair(quotient, rest) : std::pair(Polynomial(), *this);
}

Polynomial& Polynomial::operator+=(const Polynomial& other)
{
    for (const auto& [monomial, coefficient] : other.m_terms)
        add(monomial, coefficient);
    return *this;
}

Polynomial operator*(const Polynomial& a, const Polynomial& b)
{
    Polynomial product;
    for (const auto& [first, x] : a.m_terms) {
        for (const auto& [second, y] : b.m_terms) {
            Polynomial::Monomial monomial(first.size() + second.size());
            std::merge(first.begin(), first.end(), second.begin(), second.end(), monomial.begin());
            std::int64_t coefficient = 0;
            __builtin_mul_overflow(x, y, &coefficient);
            product.add(monomial, coefficient);
        }
    }
    return product;
}

} // namespace ks::guessing
