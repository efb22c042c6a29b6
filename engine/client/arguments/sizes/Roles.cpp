// Tells what each integer argument does in the kernel, and gives values to those that are not sizes.
#include "engine/client/arguments/algebra/Bounds.h"
#include "engine/client/arguments/sizes/NameHints.h"
#include "engine/client/arguments/sizes/Planner.h"
#include "engine/common/base/Text.h"

#include <algorithm>
#include <cmath>

namespace ks::guessing {

void Planner::assignRoles()
{
    rolesFromIndices();
    rolesFromConditions();
    for (const std::optional<Guard>& guard : m_guards) {
        if (!guard)
            continue;
        // A loop's bound that also scales the id is the share of one work-item.
        for (const SymbolId id : quantitiesIn(guard->step)) {
            if (roleOf(id) == Role::Length)
                m_quantities[id] = {.role = Role::Window,
                                    .reason = "the share of one work-item, so it is small",
                                    .hostValue = m_quantities[id].hostValue,
                                    .usualValue = 4};
        }
        promote(guard->extent, Role::Extent, 1);
    }
    findStarts();
    applyNameHints();
    giveFirstValues();
}

/// With a sign, only the integers in terms of that sign.
void Planner::promote(const Polynomial& value, Role role, int sign)
{
    for (const auto& [monomial, coefficient] : value.terms()) {
        for (const SymbolId id :
             coefficient* sign < 0 ? std::vector<SymbolId>() : quantitiesIn({monomial, 1}))
            m_quantities[id].role = std::max(m_quantities[id].role, role);
    }
}

void Planner::rolesFromIndices()
{
    std::set<SymbolId> alone, scaling, multiplied;
    for (const Polynomial& sum : m_evidence.sums) {
        for (const auto& [monomial, coefficient] : sum.terms()) {
            const bool varies = m_symbols.varies({monomial, 1});
            for (const SymbolId id : monomial) {
                if (!m_symbols[id].varies)
                    (monomial.size() == 1 ? alone : varies ? scaling : multiplied).insert(id);
            }
        }
    }
    for (const SymbolId id : m_evidence.inIndices) {
        const Symbol& symbol = m_symbols[id];
        const Polynomial self = Polynomial::of(id);
        if (symbol.kind == Symbol::Kind::Named)
            promote(self, scaling.contains(id)      ? Role::Pitch
                          : alone.contains(id)      ? Role::Offset
                          : multiplied.contains(id) ? Role::Pitch
                                                    : Role::Setting);
        else if (symbol.varies &&
                 (symbol.kind == Symbol::Kind::Quotient || symbol.kind == Symbol::Kind::Remainder))
            promote(steadyPart(m_symbols, symbol.b), Role::Divisor, 1);
        else if (symbol.kind == Symbol::Kind::Minimum)
            promote(steadyPart(m_symbols, m_symbols.varies(symbol.a) ? symbol.b : symbol.a), Role::Limit, 1);
        else if (!symbol.varies && (scaling.contains(id) || alone.contains(id)) &&
                 symbol.kind != Symbol::Kind::Power)
            promote(self, !scaling.contains(id) ? Role::Offset
                          : pitchInBytes(id)    ? Role::Pitch
                                                : Role::Divisor);
    }
}

void Planner::rolesFromConditions()
{
    for (const std::size_t index : m_evidence.facts) {
        const Fact& fact = m_symbols.fact(index);
        const Polynomial steady = steadyPart(m_symbols, fact.value), varying = fact.value - steady;
        promote(steady, Role::Setting);
        const auto isIndex = [&](SymbolId id) {
            return m_symbols[id].varies && m_evidence.inIndices.contains(id);
        };
        if (fact.isNonZero || std::ranges::none_of(varying.symbols(), isIndex))
            continue;
        // `i >= n` also holds somewhere when `i < n` is tested, so a lower bound must not outrank a limit.
        promote(steady, m_symbols.evaluate(varying) < 0 ? Role::Limit : Role::Offset,
                m_symbols.evaluate(varying) < 0 ? 1 : -1);
    }
}

/// In `start + id < end`, the start is an offset, even where a pitch multiplies it.
void Planner::findStarts()
{
    const auto demote = [&](SymbolId id) {
        const auto scales = [&](const Polynomial& sum) { return m_symbols.varies(sum.split(id).first); };
        if ((roleOf(id) == Role::Pitch || roleOf(id) == Role::Limit) &&
            std::ranges::none_of(m_evidence.sums, scales))
            m_quantities[id].role = Role::Offset;
    };
    for (const std::size_t index : m_evidence.facts) {
        const Fact& fact = m_symbols.fact(index);
        if (!guardIn(fact, 0) && !guardIn(fact, 1) && !guardIn(fact, 2))
            continue;
        for (const SymbolId id : quantitiesIn(steadyPart(m_symbols, fact.value))) {
            if (fact.value.split(id).first == -1)
                demote(id);
        }
    }
    for (const IntegerArgument& integer : m_trace.integers) {
        if (soundsLikeOffset(integer.name) && m_evidence.inIndices.contains(integer.symbol))
            demote(integer.symbol);
    }
}

void Planner::rolesFromLoops()
{
    for (const Loop& loop : m_trace.loops) {
        for (const std::size_t index : loop.facts) {
            const Fact& fact = m_symbols.fact(index);
            const auto [step, rest] = fact.value.split(loop.counter);
            if (step == 0 || (!fact.isNonZero && m_symbols.evaluate(step) >= 0))
                continue;
            const bool isOwn = !m_symbols.varies(rest);
            const Role role = !m_evidence.inIndices.contains(loop.counter) && isOwn ? Role::Repeats
                              : isOwn && slidesOverNeighbours(loop)                 ? Role::Window
                                                                                    : Role::Length;
            promote(steadyPart(m_symbols, rest), role, 1);
            break;
        }
    }
}

/// Whether an index adds the counter to an id, or to the counter of a loop around it, at the same stride.
bool Planner::slidesOverNeighbours(const Loop& loop) const
{
    const auto isNeighbourStride = [&](const Polynomial& own, const Polynomial& counters) {
        const auto [times, rest] = own.dividedBy(counters);
        const auto factor = times.asSymbol();
        // In `row * stride + k` a stride is a pitch; it is a convolution's only where there is padding too.
        return rest == 0 && (times == 1 || times == -1 ||
                             (factor && convolves() && soundsLikeStride(m_symbols[*factor].name)));
    };
    return std::ranges::any_of(m_evidence.sums, [&](const Polynomial& sum) {
        const Polynomial stride = sum.split(loop.counter).first;
        return stride != 0 && std::ranges::any_of(sum.symbols(), [&](SymbolId id) {
                   const Symbol& other = m_symbols[id];
                   const bool isPosition = (other.origins & idOrigins) != 0 ||
                                           (other.kind == Symbol::Kind::Counter && id < loop.counter);
                   return other.varies && isPosition && isNeighbourStride(sum.split(id).first, stride);
               });
    });
}

bool Planner::convolves() const
{
    return std::ranges::any_of(m_trace.integers, [](const IntegerArgument& integer) {
        return filterSettingFor(integer.name).has_value();
    });
}

void Planner::applyNameHints()
{
    for (const IntegerArgument& integer : m_trace.integers) {
        Quantity& quantity = m_quantities[integer.symbol];
        const bool isSwitch = integer.type.scalar == Scalar::Bool || !integer.type.enumerators.empty();
        if (quantity.role == Role::Stated || (quantity.role == Role::Extent && !isSwitch))
            continue;
        const auto setting =
            convolves() && soundsLikeStride(integer.name) ? 1 : filterSettingFor(integer.name);
        if (isSwitch) {
            quantity.role = Role::Setting;
        } else if (setting && quantity.role >= Role::Offset) {
            quantity.role = Role::Window;
            quantity.usualValue = static_cast<double>(*setting);
            quantity.reason = "its name suggests a setting of a filter";
        } else if (quantity.role == Role::Repeats && soundsLikeSize(integer.name) &&
                   !soundsLikeIterationLimit(integer.name)) {
            quantity.role = Role::Length;
        }
    }
}

/// An image has no offsets: what is added to its coordinates is a displacement.
bool Planner::indexesBuffer(SymbolId id) const
{
    return !m_evidence.inIndices.contains(id) ||
           std::ranges::none_of(m_trace.accesses, [&](const Access& access) {
               return m_trace.memories[access.memory].kind == Memory::Kind::Image &&
                      std::ranges::any_of(access.index,
                                          [&](const Polynomial& index) { return index.has(id); });
           });
}

void Planner::giveFirstValues()
{
    static const std::map<Role, const char*> reasons = {
        {Role::None, "it affects no index, so any value will do"},
        {Role::Setting, "it chooses a branch or a variant"},
        {Role::Offset, "an offset, since it is added to an index"},
        {Role::Limit, "a size, since an index is compared with it"},
        {Role::Pitch, "a size, since it multiplies an index"},
        {Role::Repeats, "it counts a loop's passes"},
        {Role::Divisor, "a size, since an index is divided by it"},
        {Role::Length, "a size, since it bounds a loop"},
        {Role::Window, "it bounds a loop over neighbours, so it is small"},
        {Role::Extent, "a size, since it bounds an id"}};
    for (const IntegerArgument& integer : m_trace.integers) {
        Quantity& quantity = m_quantities[integer.symbol];
        double& value = m_symbols[integer.symbol].value;
        const Role role = quantity.role;
        if (role == Role::Stated)
            continue;
        quantity.isReal = isFloatingPoint(integer.type.scalar) && role != Role::Extent &&
                          role != Role::Window && role != Role::Length && role != Role::Repeats;
        if (quantity.isReal) {
            value =
                std::ceil(quantity.hostValue.value_or(parseDouble(usualRealFor(integer.name)).value_or(1)));
            continue;
        }
        const bool isPlain = integer.type.scalar != Scalar::Bool && integer.type.enumerators.empty();
        const bool isNamedSize = role <= Role::Setting && isPlain && soundsLikeSize(integer.name) &&
                                 !filterSettingFor(integer.name);
        quantity.scales =
            isNamedSize || (role >= Role::Limit && role != Role::Repeats && role != Role::Window);
        quantity.cap =
            std::min(quantity.cap, std::exp2(8.0 * static_cast<double>(sizeOf(integer.type.scalar)) - 2));
        if (quantity.reason.empty())
            quantity.reason = isNamedSize ? "its name suggests a size" : reasons.at(role);
        if (quantity.scales)
            continue;
        value = !integer.type.enumerators.empty() ? static_cast<double>(integer.type.enumerators[0].value)
                : role == Role::Offset && indexesBuffer(integer.symbol) ? 0
                : role == Role::Window                                  ? quantity.usualValue
                : role == Role::Repeats ? (soundsLikeIterationLimit(integer.name) ? 100 : 16)
                : isPlain               ? static_cast<double>(usualIntegerFor(integer.name))
                                        : 1;
        if (quantity.hostValue &&
            std::abs(*quantity.hostValue) <= (role >= Role::Offset ? 1024 : quantity.cap)) {
            value = *quantity.hostValue;
            quantity.reason = "as the host code passes it";
        }
    }
}

/// Raises an offset where an index would otherwise be negative, as the `n` of `v[n - 1 - i]`.
void Planner::settleOffsets()
{
    for (const IntegerArgument& integer : m_trace.integers) {
        const SymbolId id = integer.symbol;
        if (!isOpen(id) || roleOf(id) != Role::Offset)
            continue;
        std::optional<Polynomial> needed;
        const auto consider = [&](const Polynomial& index, const Facts& facts) {
            const auto lowest = index.has(id) ? lowerBound(m_symbols, index, facts) : std::nullopt;
            const auto [factor, rest] = lowest.value_or(0).split(id);
            if (!lowest || m_symbols.evaluate(*lowest) >= 0 || m_symbols.evaluate(factor) <= 0)
                return;
            const Polynomial least = m_symbols.ceiling(-rest, factor);
            needed = needed ? m_symbols.larger(*needed, least) : least;
        };
        for (const Access& access : m_trace.accesses) {
            if (m_trace.memories[access.memory].dimensions == 0)
                consider(access.index[0], access.facts);
        }
        for (const Limit& limit : m_trace.limits)
            consider(limit.index, limit.facts);
        if (needed)
            define(id, *needed, "the least value that keeps its indices from being negative");
    }
}

/// Gives switches and offsets the values under which the most buffers are written.
void Planner::settleBranches()
{
    const auto isFalse = [&](std::size_t index) {
        const Fact& fact = m_symbols.fact(index);
        const double value = m_symbols.evaluate(fact.value);
        return !m_symbols.varies(fact.value) && (fact.isNonZero ? value == 0 : value < 0);
    };
    const auto missedWrites = [&] {
        std::map<std::size_t, bool> reached;
        for (const Access& access : m_trace.accesses) {
            if (access.writes && m_trace.memories[access.memory].isArgument())
                reached[access.memory] |= std::ranges::none_of(access.facts, isFalse);
        }
        return std::ranges::count_if(reached, [](const auto& entry) { return !entry.second; });
    };
    for (const IntegerArgument& integer : m_trace.integers) {
        const Quantity& quantity = m_quantities[integer.symbol];
        if (!isOpen(integer.symbol) || quantity.scales || quantity.hostValue || quantity.role > Role::Pitch ||
            missedWrites() == 0)
            continue;
        std::set<double> candidates = {0, 1};
        for (const std::size_t index : m_evidence.facts) {
            const auto [factor, rest] = m_symbols.fact(index).value.split(integer.symbol);
            if ((factor == 1 || factor == -1) && rest.asConstant() && integer.type.scalar != Scalar::Bool)
                candidates.insert(static_cast<double>(std::abs(rest.constantTerm())));
        }
        double& value = m_symbols[integer.symbol].value;
        auto best = std::pair(missedWrites(), value);
        for (const double candidate : candidates) {
            value = candidate;
            if (missedWrites() < best.first)
                best = {missedWrites(), candidate};
        }
        value = best.second;
    }
}

} // namespace ks::guessing
