#include "engine/client/arguments/algebra/Symbols.h"

#include <algorithm>
#include <numeric>

namespace ks::guessing {
namespace {

/// The greatest common divisor of the coefficients.
std::int64_t contentOf(const Polynomial& value)
{
    std::int64_t divisor = 0;
    for (const auto& [monomial, coefficient] : value.terms())
        divisor = std::gcd(divisor, coefficient);
    return divisor;
}

} // namespace

SymbolId Symbols::add(Symbol symbol)
{
    m_symbols.push_back(std::move(symbol));
    return m_symbols.size() - 1;
}

SymbolId Symbols::named(std::string name, double value)
{
    return add({.kind = Symbol::Kind::Named, .name = std::move(name), .varies = false, .value = value});
}

Polynomial Symbols::unknown(Origins origins, std::optional<Polynomial> lower, std::optional<Polynomial> upper)
{
    return Polynomial::of(add({.lower = std::move(lower), .upper = std::move(upper), .origins = origins}));
}

Polynomial Symbols::shared(Symbol symbol)
{
    const auto [entry, isNew] = m_shared.try_emplace({symbol.kind, symbol.name, symbol.a, symbol.b}, size());
    if (isNew)
        add(std::move(symbol));
    return Polynomial::of(entry->second);
}

Polynomial Symbols::operation(Symbol::Kind kind, const Polynomial& a, const Polynomial& b)
{
    return shared({.kind = kind,
                   .a = a,
                   .b = b,
                   .origins = originsOf(a) | originsOf(b),
                   .varies = varies(a) || varies(b)});
}

void Symbols::assume(const Fact& fact, Facts& facts)
{
    if (facts.size() > 200 || !fact.value.isModest())
        return;
    facts.push_back(m_facts.size());
    m_facts.push_back(fact);
    for (const SymbolId id : fact.isNonZero ? std::vector<SymbolId>() : fact.value.symbols()) {
        const Symbol& symbol = m_symbols[id];
        if (!symbol.varies || symbol.kind < Symbol::Kind::Quotient)
            continue;
        const auto [factor, rest] = fact.value.split(id);
        const std::int64_t scale = factor.asConstant().value_or(0);
        if ((symbol.kind == Symbol::Kind::Minimum && scale > 0) ||
            (symbol.kind == Symbol::Kind::Maximum && scale < 0)) {
            assume({fact.value.with(id, symbol.a)}, facts);
            return assume({fact.value.with(id, symbol.b)}, facts);
        }
        if (symbol.kind == Symbol::Kind::Quotient && scale < 0 && !varies(rest) && !varies(symbol.b))
            return assume({ceiling(rest + 1, -scale) * symbol.b - 1 - symbol.a}, facts);
    }
}

Polynomial Symbols::quotient(const Polynomial& a, const Polynomial& b)
{
    const auto dividend = a.asConstant(), divisor = b.asConstant();
    if (b == 0 || !a.isModest() || !b.isModest())
        return unknown(originsOf(a));
    if (dividend && divisor)
        return *dividend / *divisor - (*dividend % *divisor != 0 && (*dividend < 0) != (*divisor < 0));
    if (const std::int64_t shared = std::gcd(contentOf(a - a.constantTerm()), contentOf(b));
        shared > 1 && !varies(a))
        return quotient((a - a.constantTerm()).dividedBy(shared).first + quotient(a.constantTerm(), shared),
                        b.dividedBy(shared).first);
    auto [whole, rest] = a.dividedBy(b);
    if (divisor > 0 && !varies(rest) && (rest.constantTerm() + 1) % *divisor == 0) {
        whole += (rest.constantTerm() + 1) / *divisor;
        rest += -rest.constantTerm() - 1;
    }
    if (rest == 0 || rest == -1)
        return whole + rest;
    if (rest.asConstant() && divisor)
        return whole + quotient(rest, b);
    if (varies(rest) || varies(b) || rest.constantTerm() != -1)
        return whole + operation(Symbol::Kind::Quotient, rest, b);
    // A factor that both have cancels.
    if (const auto [times, left] = b.dividedBy(rest + 1); left == 0 && times.asConstant() > 0)
        return whole;
    return whole + operation(Symbol::Kind::Ceiling, rest + 1, b) - 1;
}

Polynomial Symbols::remainder(const Polynomial& a, const Polynomial& b)
{
    if (b == 0 || !a.isModest() || !b.isModest())
        return unknown(originsOf(a));
    if (a.asConstant() && b.asConstant())
        return *a.asConstant() % *b.asConstant();
    const Polynomial rest = a.dividedBy(b).second;
    return rest == 0 ? rest : operation(Symbol::Kind::Remainder, rest, b);
}

Polynomial Symbols::minimum(const Polynomial& a, const Polynomial& b)
{
    const auto difference = (a - b).asConstant();
    return difference ? (*difference < 0 ? a : b) : operation(Symbol::Kind::Minimum, a, b);
}

Polynomial Symbols::maximum(const Polynomial& a, const Polynomial& b)
{
    const auto difference = (a - b).asConstant();
    return difference ? (*difference > 0 ? a : b) : operation(Symbol::Kind::Maximum, a, b);
}

Polynomial Symbols::power(const Polynomial& exponent)
{
    if (const auto bits = exponent.asConstant())
        return *bits >= 0 && *bits < 40 ? Polynomial(std::int64_t(1) << *bits) : unknown(0);
    return operation(Symbol::Kind::Power, exponent, 0);
}

Polynomial Symbols::choice(std::vector<Symbol::Alternative> alternatives)
{
    Origins origins = 0;
    bool alike = true;
    for (const Symbol::Alternative& alternative : alternatives) {
        origins |= originsOf(alternative.value);
        alike = alike && alternative.value == alternatives[0].value;
    }
    if (alike)
        return alternatives.at(0).value;
    return Polynomial::of(
        add({.kind = Symbol::Kind::Choice, .alternatives = std::move(alternatives), .origins = origins}));
}

Polynomial Symbols::withRemainders(Polynomial sum)
{
    for (const SymbolId id : sum.symbols()) {
        const Symbol& symbol = m_symbols[id];
        if (symbol.kind != Symbol::Kind::Quotient || !symbol.varies)
            continue;
        const auto [factor, rest] = sum.split(id);
        const auto [times, left] = (-factor).dividedBy(symbol.b);
        const Polynomial without = rest - times * symbol.a;
        if (left == 0 && times != 0 &&
            without.terms().size() + symbol.a.terms().size() <= rest.terms().size())
            sum = without + times * remainder(symbol.a, symbol.b);
    }
    return sum;
}

bool Symbols::varies(const Polynomial& value) const
{
    for (const auto& [monomial, coefficient] : value.terms()) {
        for (const SymbolId id : monomial) {
            if (m_symbols[id].varies)
                return true;
        }
    }
    return false;
}

Origins Symbols::originsOf(const Polynomial& value) const
{
    Origins origins = 0;
    for (const auto& [monomial, coefficient] : value.terms()) {
        for (const SymbolId id : monomial)
            origins |= m_symbols[id].origins;
    }
    return origins;
}

std::set<SymbolId> Symbols::within(const Polynomial& value) const
{
    std::set<SymbolId> found;
    for (std::vector<const Polynomial*> pending = {&value}; !pending.empty();) {
        const Polynomial& part = *pending.back();
        pending.pop_back();
        for (const SymbolId id : part.symbols()) {
            const Symbol& symbol = m_symbols[id];
            if (!found.insert(id).second)
                continue;
            if (symbol.kind >= Symbol::Kind::Quotient)
                pending.insert(pending.end(), {&symbol.a, &symbol.b});
            for (const Symbol::Alternative& alternative : symbol.alternatives)
                pending.push_back(&alternative.value);
            for (const auto* bound : {&symbol.lower, &symbol.upper}) {
                if (*bound && symbol.kind == Symbol::Kind::Unknown)
                    pending.push_back(&**bound);
            }
        }
    }
    return found;
}

Polynomial Symbols::expanded(const Polynomial& value, const std::set<SymbolId>& kept)
{
    using Kind = Symbol::Kind;
    Polynomial result = value;
    for (const SymbolId id : value.symbols()) {
        const Symbol& symbol = m_symbols[id];
        if (symbol.definition && !kept.contains(id))
            result = result.with(id, expanded(*symbol.definition, kept));
        if (symbol.varies || symbol.kind == Kind::Named)
            continue;
        const Polynomial a = expanded(symbol.a, kept), b = expanded(symbol.b, kept);
        result = result.with(id, symbol.kind == Kind::Quotient    ? quotient(a, b)
                                 : symbol.kind == Kind::Ceiling   ? ceiling(a, b)
                                 : symbol.kind == Kind::Remainder ? remainder(a, b)
                                 : symbol.kind == Kind::Minimum   ? minimum(a, b)
                                 : symbol.kind == Kind::Maximum   ? larger(a, b)
                                                                  : power(a));
    }
    return result;
}

} // namespace ks::guessing
