// Turns polynomials into numbers, and into the text of expressions.
#include "engine/client/arguments/algebra/Symbols.h"
#include "engine/common/base/Text.h"

#include <algorithm>
#include <cmath>

namespace ks::guessing {
namespace {

std::string bracketed(const std::string& text)
{
    int depth = 0;
    for (const char c : text) {
        depth += (c == '(') - (c == ')');
        if (depth == 0 && (c == ' ' || c == '-'))
            return concat('(', text, ')');
    }
    return text;
}

} // namespace

double Symbols::valueOf(SymbolId id, int sample) const
{
    const Symbol& symbol = m_symbols[id];
    if (symbol.varies)
        return 2;
    if (symbol.definition)
        return evaluate(*symbol.definition, sample);
    if (symbol.kind == Symbol::Kind::Named) {
        if (sample == 0)
            return symbol.value;
        // Of any two among neighbouring symbols, each is the larger in some sample.
        constexpr double factors[] = {1, 2, 4, 8, 16};
        const double factor = factors[(id * static_cast<std::size_t>(sample) + id / 5 * (sample == 2)) % 5];
        if (symbol.value <= 16)
            return symbol.value + std::log2(factor);
        // The last term keeps a size from being a multiple of the group's.
        return (symbol.value > 256 ? std::ceil(symbol.value / factor) : symbol.value * factor) + sample;
    }
    const double a = evaluate(symbol.a, sample), b = evaluate(symbol.b, sample), divisor = b == 0 ? 1 : b;
    switch (symbol.kind) {
    case Symbol::Kind::Quotient: return std::floor(a / divisor);
    case Symbol::Kind::Ceiling: return std::ceil(a / divisor);
    case Symbol::Kind::Remainder: return std::fmod(a, divisor);
    case Symbol::Kind::Minimum: return std::min(a, b);
    case Symbol::Kind::Maximum: return std::max(a, b);
    default: return std::exp2(std::min(a, 62.0));
    }
}

double Symbols::evaluate(const Polynomial& value, int sample) const
{
    double sum = 0;
    for (const auto& [monomial, coefficient] : value.terms()) {
        auto term = static_cast<double>(coefficient);
        for (const SymbolId id : monomial)
            term *= valueOf(id, sample);
        sum += term;
    }
    return sum;
}

bool Symbols::isAlwaysAtLeast(const Polynomial& a, const Polynomial& b) const
{
    const Polynomial difference = a - b;
    for (int sample = 0; sample < sampleCount; ++sample) {
        if (evaluate(difference, sample) < 0)
            return false;
    }
    return true;
}

Polynomial Symbols::larger(const Polynomial& a, const Polynomial& b)
{
    if (isAlwaysAtLeast(a, b))
        return a;
    if (isAlwaysAtLeast(b, a))
        return b;
    // With the same constant outside, `max(m - 1, n - 1) + 1` comes to `max(m, n)`.
    const std::int64_t shared = std::min(a.constantTerm(), b.constantTerm());
    return maximum(a - shared, b - shared) + shared;
}

std::string Symbols::symbolText(SymbolId id) const
{
    const Symbol& symbol = m_symbols[id];
    if (symbol.kind == Symbol::Kind::Named)
        return bracketed(symbol.name);
    const std::string a = text(symbol.a), b = text(symbol.b);
    switch (symbol.kind) {
    case Symbol::Kind::Quotient: return concat('(', bracketed(a), " / ", bracketed(b), ')');
    case Symbol::Kind::Remainder: return concat('(', bracketed(a), " % ", bracketed(b), ')');
    case Symbol::Kind::Power: return concat("(1 << ", bracketed(a), ')');
    case Symbol::Kind::Ceiling: return concat("ceil_div(", a, ", ", b, ')');
    default: return concat(symbol.kind == Symbol::Kind::Minimum ? "min(" : "max(", a, ", ", b, ')');
    }
}

/// Takes one term with a positive coefficient.
std::string Symbols::termText(Polynomial term) const
{
    std::vector<std::string> factors;
    for (const SymbolId id : term.symbols()) {
        const Symbol& symbol = m_symbols[id];
        const auto [times, rest] = term.dividedBy(symbol.b * Polynomial::of(id));
        if (symbol.kind == Symbol::Kind::Ceiling && rest == 0) {
            factors.push_back(concat("round_up(", text(symbol.a), ", ", text(symbol.b), ')'));
            term = times;
        }
    }
    const auto& [monomial, coefficient] = *term.terms().begin();
    for (const SymbolId id : monomial)
        factors.push_back(symbolText(id));
    if (coefficient != 1 || factors.empty())
        factors.insert(factors.begin(), concat(coefficient));
    return join(factors, " * ");
}

std::string Symbols::text(const Polynomial& value) const
{
    if (const auto id = value.asSymbol(); id && m_symbols[*id].kind == Symbol::Kind::Named)
        return m_symbols[*id].name;
    std::vector<std::pair<Polynomial::Monomial, std::int64_t>> terms(value.terms().begin(),
                                                                     value.terms().end());
    std::ranges::stable_sort(terms, std::greater(),
                             [](const auto& term) { return std::pair(term.second > 0, term.first.size()); });
    std::string sum;
    for (const auto& [monomial, coefficient] : terms) {
        sum += coefficient < 0 ? (sum.empty() ? "-" : " - ") : (sum.empty() ? "" : " + ");
        sum += termText({monomial, std::abs(coefficient)});
    }
    const bool isWrapped = value.asSymbol() && sum.starts_with('(');
    return sum.empty() ? "0" : isWrapped ? sum.substr(1, sum.size() - 2) : sum;
}

} // namespace ks::guessing
