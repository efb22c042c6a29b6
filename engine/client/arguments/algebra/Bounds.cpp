#include "engine/client/arguments/algebra/Bounds.h"

#include <algorithm>

namespace ks::guessing {
namespace {

using Bound = std::optional<Polynomial>;

/// Eliminates the symbols that vary, the newest first, since it can depend only on older ones. A symbol goes
/// either by its own range, or by adding a multiple of a fact that cancels it, as in Fourier-Motzkin.
class BoundSearch {
public:
    explicit BoundSearch(Symbols& symbols) : m_symbols(symbols) {}

    Bound upper(const Polynomial& value, const Facts& facts)
    {
        const std::vector<SymbolId> ids = value.symbols();
        const auto newest =
            std::find_if(ids.rbegin(), ids.rend(), [&](SymbolId id) { return m_symbols[id].varies; });
        if (newest == ids.rend())
            return value;
        if (++m_steps > maxSteps || !value.isModest())
            return std::nullopt;
        const auto [factor, rest] = value.split(*newest);
        const bool rises = m_symbols.evaluate(factor) >= 0;
        Bound best;
        for (std::size_t k = facts.size(); k-- > 0 && m_steps < thoroughSteps;) {
            const Fact& fact = m_symbols.fact(facts[k]);
            if (fact.isNonZero || !fact.value.has(*newest))
                continue;
            Facts others = facts;
            others.erase(others.begin() + static_cast<std::ptrdiff_t>(k));
            best = tighter(best, byFact(value, *newest, rises, fact.value, others));
        }
        return tighter(best, byRange(value, *newest, rises, facts));
    }

    Bound extreme(const Polynomial& value, bool largest, const Facts& facts)
    {
        const Bound bound = upper(largest ? value : -value, facts);
        return bound && !largest ? -*bound : bound;
    }

private:
    static constexpr int thoroughSteps = 300, maxSteps = 1500;

    /// Of two that are equal now, the one that stays smaller, and then the simpler one.
    Bound tighter(const Bound& a, const Bound& b) const
    {
        if (!a || !b || a == b)
            return a ? a : b;
        if (const double difference = m_symbols.evaluate(*a - *b); difference != 0)
            return difference < 0 ? a : b;
        const bool firstIsLower = m_symbols.isAlwaysAtLeast(*b, *a),
                   secondIsLower = m_symbols.isAlwaysAtLeast(*a, *b);
        if (firstIsLower != secondIsLower)
            return firstIsLower ? a : b;
        return m_symbols.within(*b).size() < m_symbols.within(*a).size() ? b : a;
    }

    Bound byFact(const Polynomial& value, SymbolId id, bool rises, const Polynomial& fact,
                 const Facts& others)
    {
        const auto [scale, rest] = fact.split(id);
        if (scale.has(id) || (m_symbols.evaluate(scale) < 0) != rises)
            return std::nullopt;
        Bound best;
        const Polynomial factor = value.split(id).first;
        if (const auto [times, left] = factor.dividedBy(-scale); left == 0 && !factor.has(id))
            best = upper(value + times * fact, others);
        if (!rises || m_symbols.varies(scale) || (best && scale == -1))
            return best;
        const Bound room = upper(rest, others);
        return room ? tighter(best, upper(value.with(id, m_symbols.quotient(*room, -scale)), others)) : best;
    }

    Bound byRange(const Polynomial& value, SymbolId id, bool rises, const Facts& facts)
    {
        const Symbol& symbol = m_symbols[id];
        if (symbol.kind == Symbol::Kind::Choice)
            return overAlternatives(value, id, facts);
        if (symbol.kind == Symbol::Kind::Minimum || symbol.kind == Symbol::Kind::Maximum) {
            const Bound first = upper(value.with(id, symbol.a), facts),
                        second = upper(value.with(id, symbol.b), facts);
            if ((symbol.kind == Symbol::Kind::Minimum) == rises)
                return tighter(first, second);
            return first && second ? Bound(m_symbols.larger(*first, *second)) : std::nullopt;
        }
        Bound end = endOf(symbol, rises, facts);
        for (const std::size_t index : facts) {
            const Fact& fact = m_symbols.fact(index);
            if (end && fact.isNonZero && fact.value.has(id) && fact.value.with(id, *end) == 0)
                *end += rises ? -1 : 1;
        }
        return end ? upper(value.with(id, *end), facts) : std::nullopt;
    }

    Bound overAlternatives(const Polynomial& value, SymbolId id, const Facts& facts)
    {
        Bound largest;
        for (const Symbol::Alternative& alternative : m_symbols[id].alternatives) {
            Facts all = facts;
            all.insert(all.end(), alternative.facts.begin(), alternative.facts.end());
            const Bound bound = upper(value.with(id, alternative.value), all);
            if (!bound)
                return std::nullopt;
            largest = largest ? m_symbols.larger(*largest, *bound) : bound;
        }
        return largest;
    }

    /// The symbol's largest or smallest value, which may still vary.
    Bound endOf(const Symbol& symbol, bool largest, const Facts& facts)
    {
        if (symbol.kind == Symbol::Kind::Remainder)
            return largest ? symbol.b - 1 : 0;
        if (symbol.kind == Symbol::Kind::Power) {
            const Bound exponent = largest ? upper(symbol.a, facts) : Bound(0);
            return exponent ? Bound(m_symbols.power(*exponent)) : std::nullopt;
        }
        if (symbol.kind != Symbol::Kind::Quotient)
            return largest ? symbol.upper : symbol.lower;
        const Bound dividend = extreme(symbol.a, largest, facts);
        if (!dividend || m_symbols.varies(symbol.b))
            return !dividend || largest ? dividend : Bound(0);
        // C rounds towards zero.
        return m_symbols.evaluate(*dividend) < 0 ? -m_symbols.quotient(-*dividend, symbol.b)
                                                 : m_symbols.quotient(*dividend, symbol.b);
    }

    Symbols& m_symbols;
    int m_steps = 0;
};

} // namespace

std::optional<Polynomial> upperBound(Symbols& symbols, const Polynomial& value, const Facts& facts)
{
    const Bound bound = BoundSearch(symbols).upper(value, facts);
    return bound && !symbols.varies(*bound) && bound->isModest() ? bound : std::nullopt;
}

std::optional<Polynomial> lowerBound(Symbols& symbols, const Polynomial& value, const Facts& facts)
{
    const Bound bound = upperBound(symbols, -value, facts);
    return bound ? -*bound : bound;
}

} // namespace ks::guessing
