// Chooses the contents of buffers whose values index another or bound a loop.
#include "engine/client/arguments/algebra/Bounds.h"
#include "engine/client/arguments/sizes/Planner.h"
#include "engine/common/base/Text.h"

#include <algorithm>

namespace ks::guessing {
namespace {

constexpr std::int64_t sparseRowLength = 8;

} // namespace

/// Integers from a buffer get a range, which its fill then keeps to.
void Planner::boundLoadedValues()
{
    std::map<std::size_t, std::pair<bool, bool>> uses; // as an index; and in a product or as a loop's bound
    const auto isLoaded = [&](SymbolId id) {
        return m_symbols[id].kind == Symbol::Kind::Loaded && !m_symbols[id].upper;
    };
    const std::set<SymbolId> unwrapped = unwrappedInIndices();
    for (const SymbolId id : m_evidence.inIndices) {
        if (isLoaded(id) && unwrapped.contains(id))
            uses[m_symbols[id].memory].first = true;
        else if (isLoaded(id))
            m_keys.insert(m_symbols[id].memory);
    }
    for (const Polynomial& sum : m_evidence.sums) {
        for (const SymbolId id : sum.symbols()) {
            if (isLoaded(id) && unwrapped.contains(id) && !sum.split(id).first.asConstant())
                uses[m_symbols[id].memory].second = true;
        }
    }
    for (const std::size_t index : m_evidence.facts) {
        const Fact& fact = m_symbols.fact(index);
        const std::vector<SymbolId> parts = fact.value.symbols();
        const auto has = [&](Symbol::Kind kind) {
            return std::ranges::any_of(parts, [&](SymbolId id) { return m_symbols[id].kind == kind; });
        };
        for (const SymbolId id : parts) {
            if (!isLoaded(id) || fact.isNonZero || m_symbols.evaluate(fact.value.split(id).first) < 0)
                continue;
            if (has(Symbol::Kind::Counter) || has(Symbol::Kind::Id))
                uses[m_symbols[id].memory].second |= has(Symbol::Kind::Counter);
        }
    }
    for (const auto& [memory, use] : uses) {
        Polynomial items = m_guards[0] ? m_guards[0]->extent : itemsAlong(0);
        if (items.symbols().size() == 1)
            items = Polynomial::of(items.symbols()[0]);
        m_fills[memory] = {use.second || (use.first && !m_guards[0]) || items.asConstant() ? 64 : items,
                           use.first};
    }
    for (const Polynomial& sum : m_evidence.sums) {
        for (const SymbolId id : sum.symbols()) {
            if (const auto row = isLoaded(id) && unwrapped.contains(id) && !uses[m_symbols[id].memory].second
                                     ? rowLengthAround(id, sum)
                                     : std::nullopt)
                m_fills[m_symbols[id].memory].first = Polynomial::of(*row);
        }
    }
    for (const Limit& limit : m_trace.limits) {
        for (const SymbolId id : m_symbols.within(limit.index)) {
            if (!isLoaded(id) || !unwrapped.contains(id))
                continue;
            Polynomial& bound = m_fills[m_symbols[id].memory].first;
            const std::int64_t stride = std::abs(limit.index.split(id).first.asConstant().value_or(0));
            bound = std::min(stride > 0 ? std::max<std::int64_t>(limit.extent / stride, 1) : 64,
                             bound.asConstant().value_or(limit.extent));
        }
    }
    for (SymbolId id = 0; id < m_symbols.size(); ++id) {
        if (const auto fill = m_fills.find(m_symbols[id].memory); isLoaded(id) && fill != m_fills.end()) {
            m_symbols[id].lower = fill->second.second ? 0 : fill->second.first;
            m_symbols[id].upper = fill->second.first - (fill->second.second ? 1 : 0);
        }
    }
    findRowStarts();
}

/// The n of `row * n + column`.
std::optional<SymbolId> Planner::rowLengthAround(SymbolId column, const Polynomial& sum) const
{
    const Polynomial stride = sum.split(column).first;
    for (const auto& [monomial, coefficient] : sum.terms()) {
        const std::size_t steady = monomial.size() == 2 && m_symbols[monomial[0]].varies ? 1 : 0;
        if (monomial.size() == 2 && stride == coefficient && m_symbols[monomial[1 - steady]].varies &&
            !quantitiesIn(Polynomial::of(monomial[steady])).empty() && !m_symbols[monomial[steady]].varies)
            return monomial[steady];
    }
    return std::nullopt;
}

/// What indices are made of, but for what only a remainder takes: that may have any value.
std::set<SymbolId> Planner::unwrappedInIndices() const
{
    std::vector<const Polynomial*> pending;
    for (const Access& access : m_trace.accesses) {
        for (const Polynomial& index : access.index)
            pending.push_back(&index);
    }
    for (const Limit& limit : m_trace.limits)
        pending.push_back(&limit.index);
    std::set<SymbolId> found;
    while (!pending.empty()) {
        const Polynomial& part = *pending.back();
        pending.pop_back();
        for (const SymbolId id : part.symbols()) {
            const Symbol& symbol = m_symbols[id];
            if (!found.insert(id).second)
                continue;
            if (symbol.kind == Symbol::Kind::Remainder)
                pending.push_back(&symbol.b);
            else if (symbol.kind >= Symbol::Kind::Quotient)
                pending.insert(pending.end(), {&symbol.a, &symbol.b});
            else
                found.merge(m_symbols.within(Polynomial::of(id)));
        }
    }
    return found;
}

/// In a loop from `p[row]` to `p[row + 1]`, all rows get one length.
void Planner::findRowStarts()
{
    for (const std::size_t index : m_evidence.facts) {
        const Polynomial& room = m_symbols.fact(index).value;
        const std::vector<SymbolId> parts = room.symbols();
        for (const SymbolId first : parts) {
            for (const SymbolId next : parts) {
                Symbol &start = m_symbols[first], &end = m_symbols[next];
                if (start.kind != Symbol::Kind::Loaded || end.kind != start.kind || end.name != start.name ||
                    first > next || room.split(first).first != -1 || room.split(next).first != 1 ||
                    !m_fills.contains(start.memory))
                    continue;
                const std::int64_t size = m_trace.memories[start.memory].elementSize;
                const auto load = std::ranges::find_if(m_trace.accesses, [&](const Access& access) {
                    return access.memory == start.memory && access.index[0] == start.a;
                });
                const auto last = load == m_trace.accesses.end()
                                      ? std::nullopt
                                      : upperBound(m_symbols, start.a.dividedBy(size).first, load->facts);
                if (end.a - start.a != size || !last)
                    continue;
                start.upper = *last * sparseRowLength;
                end.lower = end.upper = Polynomial::of(first) + sparseRowLength;
                m_rowStarts.insert(start.memory);
            }
        }
    }
}

/// Whether accesses depend on its integers being 0 or 1.
bool Planner::isFlag(std::size_t memory) const
{
    return std::ranges::any_of(m_evidence.facts, [&](std::size_t index) {
        const Fact& fact = m_symbols.fact(index);
        const auto id = (fact.value.constantTerm() - fact.value).asSymbol();
        return id && m_symbols[*id].kind == Symbol::Kind::Loaded && m_symbols[*id].memory == memory &&
               (fact.value.constantTerm() == 0 || fact.value.constantTerm() == 1);
    });
}

void Planner::describeContents(std::size_t index, InferredBuffer& buffer)
{
    const Memory& memory = m_trace.memories[index];
    if (m_rowStarts.contains(index)) {
        buffer.fill = concat(sparseRowLength, " * i");
        buffer.valuesDoubt =
            concat("its values are where rows start, and each row is given ", sparseRowLength, " elements");
        return;
    }
    if (const auto fill = m_fills.find(index); fill != m_fills.end()) {
        const auto& [bound, indexes] = fill->second;
        buffer.fill = indexes ? concat("randint(0, ", text(bound), ')') : text(bound);
        buffer.valuesDoubt =
            indexes ? "its values index another buffer" : "its values bound the kernel's work";
    } else if (const bool isByte = memory.type.form <= Type::Form::Vector && sizeOf(memory.type.scalar) == 1;
               isByte || isFlag(index)) {
        buffer.usualFill = memory.type.scalar == Scalar::Bool || isFlag(index) ? "randint(0, 2)"
                           : isSigned(memory.type.scalar)                      ? "randint(0, 128)"
                                                                               : "randint(0, 256)";
    } else if (m_keys.contains(index)) {
        buffer.usualFill = sizeOf(memory.type.scalar) < 4 ? "randint(0, 1 << 15)" : "randint(0, 1 << 31)";
    }
}

} // namespace ks::guessing
