#include "engine/client/arguments/sizes/Evidence.h"

namespace ks::guessing {

Evidence::Evidence(const KernelTrace& trace)
{
    std::set<Polynomial> seen;
    const auto addSum = [&](const Polynomial& sum) {
        const bool isNew = !sum.asConstant() && seen.insert(sum - sum.constantTerm()).second;
        if (isNew)
            sums.push_back(sum);
        return isNew;
    };
    const auto addIndex = [&](const Polynomial& index) {
        for (const SymbolId id : addSum(index) ? trace.symbols.within(index) : std::set<SymbolId>()) {
            const Symbol& symbol = trace.symbols[id];
            if (!inIndices.insert(id).second || !symbol.varies)
                continue;
            if (symbol.kind >= Symbol::Kind::Quotient && trace.symbols.varies(symbol.a))
                addSum(symbol.a);
            if (symbol.kind >= Symbol::Kind::Minimum && trace.symbols.varies(symbol.b))
                addSum(symbol.b);
            for (const Symbol::Alternative& alternative : symbol.alternatives) {
                if (trace.symbols.varies(alternative.value))
                    addSum(alternative.value);
                facts.insert(alternative.facts.begin(), alternative.facts.end());
            }
        }
    };
    for (const bool writes : {true, false}) {
        for (const Access& access : trace.accesses) {
            if (access.writes != writes)
                continue;
            for (const Polynomial& index : access.index)
                addIndex(index);
            facts.insert(access.facts.begin(), access.facts.end());
        }
    }
    for (const Limit& limit : trace.limits) {
        addIndex(limit.index);
        facts.insert(limit.facts.begin(), limit.facts.end());
    }
    for (const Loop& loop : trace.loops)
        facts.insert(loop.facts.begin(), loop.facts.end());
}

Polynomial steadyPart(const Symbols& symbols, const Polynomial& value)
{
    Polynomial steady;
    for (const auto& [monomial, coefficient] : value.terms()) {
        if (const Polynomial term(monomial, coefficient); !symbols.varies(term))
            steady += term;
    }
    return steady;
}

} // namespace ks::guessing
