// Finds how many groups a launch has along each axis.
#include "engine/client/arguments/algebra/Bounds.h"
#include "engine/client/arguments/sizes/NameHints.h"
#include "engine/client/arguments/sizes/Planner.h"

#include <algorithm>
#include <numeric>

namespace ks::guessing {

std::optional<Planner::Guard> Planner::guardIn(const Fact& fact, std::size_t axis) const
{
    const auto [factor, rest] = fact.value.split(m_trace.axes[axis].groupId);
    if (fact.isNonZero || factor == 0 || m_symbols.varies(factor) || m_symbols.evaluate(factor) >= 0)
        return std::nullopt;
    Polynomial extent;
    for (const auto& [monomial, coefficient] : rest.terms()) {
        const Polynomial term(monomial, coefficient);
        if (m_symbols.varies(term) && coefficient > 0)
            return std::nullopt;
        // In `y * width + x < n`, the bound is not one of x.
        for (const Axis& other : m_trace.axes) {
            if (term.has(other.groupId) && !term.has(m_trace.axes[axis].groups) &&
                !m_symbols.within(factor).contains(other.groups) &&
                m_symbols.evaluate(term.split(other.groupId).first) < m_symbols.evaluate(factor))
                return std::nullopt;
        }
        // What is subtracted, such as a border, only makes the launch larger than it must be.
        const bool isBorder = monomial.size() == 1 && roleOf(monomial[0]) == Role::Window;
        if (coefficient > 0 && !monomial.empty() && !isBorder)
            extent += term;
    }
    if (extent == 0)
        extent = rest.constantTerm() + 1;
    const std::set<SymbolId> parts = m_symbols.within(extent);
    const bool isOfGrid =
        std::ranges::any_of(m_trace.axes, [&](const Axis& one) { return parts.contains(one.groups); });
    if (isOfGrid || m_symbols.evaluate(extent) < 1 || (!extent.asConstant() && quantitiesIn(extent).empty()))
        return std::nullopt;
    return Guard{extent, -factor};
}

/// Takes the bound that guards the most accesses, unless the kernel also writes beyond it.
void Planner::findGuard(std::size_t axis)
{
    const Axis& own = m_trace.axes[axis];
    if (!m_trace.uses(groupIdOrigin(axis))) {
        define(own.groups, 1, "");
        return;
    }
    std::map<std::pair<Polynomial, Polynomial>, std::pair<int, int>> votes; // writes and reads
    std::set<Polynomial> beyond;
    int writes = 0;
    for (const Access& access : m_trace.accesses) {
        const bool isOutput = access.writes && m_trace.memories[access.memory].isArgument();
        writes += isOutput;
        std::set<std::pair<Polynomial, Polynomial>> guards;
        for (const std::size_t index : access.facts) {
            const Fact& fact = m_symbols.fact(index);
            if (const auto guard = guardIn(fact, axis))
                guards.emplace(guard->extent, guard->step);
            else if (const auto opposite =
                         isOutput && !fact.isNonZero ? guardIn({-fact.value - 1}, axis) : std::nullopt)
                beyond.insert(opposite->extent);
        }
        for (const auto& guard : guards)
            ++(isOutput ? votes[guard].first : votes[guard].second);
    }
    std::array<std::tuple<bool, int, int>, 2> best = {};
    for (const auto& [guard, count] : votes) {
        const bool isConstant = guard.first.asConstant().has_value(),
                   isPartial = count.first < writes && beyond.contains(guard.first);
        const std::tuple score(!isConstant, count.first, count.second);
        if ((!isConstant || (count.first == writes && writes > 0) || guard.first.constantTerm() >= 1024) &&
            score > best[isPartial]) {
            best[isPartial] = score;
            (isPartial ? m_partialGuards : m_guards)[axis] = {guard.first, guard.second};
        }
    }
    if (!m_guards[axis])
        return;
    // An axis whose id is multiplied by the size of another only continues that one.
    const std::set<SymbolId> factors = m_symbols.within(m_guards[axis]->step);
    if (std::ranges::any_of(m_trace.axes,
                            [&](const Axis& other) { return factors.contains(other.groups); })) {
        m_guards[axis].reset();
        define(own.groups, 1, "");
    } else {
        define(own.groups, m_symbols.ceiling(m_guards[axis]->extent, m_guards[axis]->step),
               "it covers the bound that the kernel tests its id against");
    }
}

/// In `if (local_id < n)`, n is the size of the group.
void Planner::matchLocalGuards()
{
    for (const std::size_t index : m_evidence.facts) {
        const Fact& fact = m_symbols.fact(index);
        for (const Axis& axis : m_trace.axes) {
            const auto size = (fact.value + axis.localId + 1).asSymbol();
            if (!fact.isNonZero && axis.localId != 0 && size && isOpen(*size) && m_quantities[*size].scales &&
                roleOf(*size) < Role::Extent) {
                const std::optional<double> given = m_quantities[*size].hostValue;
                const bool isSmaller = given >= 1 && given < m_symbols.evaluate(axis.localSize);
                define(*size, isSmaller ? static_cast<std::int64_t>(*given) : axis.localSize,
                       "it bounds the local id");
            }
        }
    }
}

/// Where a flat id is taken apart as `i % width` and `i / width % height`, its bound is the product of those.
void Planner::factorFlatExtent(std::size_t axis)
{
    const auto total = m_guards[axis] ? m_guards[axis]->extent.asSymbol() : std::nullopt;
    if (!total || !isOpen(*total))
        return;
    Polynomial widest = 1;
    bool hasSlices = false;
    for (const SymbolId id : m_evidence.inIndices) {
        const Symbol& symbol = m_symbols[id];
        const bool isQuotient = symbol.kind == Symbol::Kind::Quotient;
        if ((!isQuotient && symbol.kind != Symbol::Kind::Remainder) || m_symbols.varies(symbol.b))
            continue;
        Polynomial span = symbol.b;
        const Symbol* part = &symbol;
        while (part->a.asSymbol() && m_symbols[*part->a.asSymbol()].kind == Symbol::Kind::Quotient) {
            part = &m_symbols[*part->a.asSymbol()];
            span = span * part->b;
        }
        if (!part->a.has(m_trace.axes[axis].groupId) || quantitiesIn(span).empty() || m_symbols.varies(span))
            continue;
        if (m_symbols.evaluate(span) > m_symbols.evaluate(widest))
            std::tie(widest, hasSlices) = std::pair(span, isQuotient);
        hasSlices = hasSlices || (span == widest && isQuotient);
    }
    if (widest == 1 || m_symbols.within(widest).contains(*total))
        return;
    if (hasSlices) {
        const auto unused = unusedSize();
        widest = widest *
                 (unused ? Polynomial::of(*unused)
                         : helper({"slices"}, "the slowest of the sizes that the id is taken apart into"));
    }
    define(*total, widest, "the product of the sizes that the id is taken apart into");
}

bool Planner::isSpareSize(const IntegerArgument& integer) const
{
    const auto isTaken = [&](const Axis& axis) {
        return m_symbols.within(m_symbols[axis.groups].definition.value_or(0)).contains(integer.symbol);
    };
    return !isFloatingPoint(integer.type.scalar) && soundsLikeSize(integer.name) &&
           std::ranges::none_of(m_trace.axes, isTaken) &&
           (roleOf(integer.symbol) == Role::Stated || m_quantities.at(integer.symbol).scales);
}

/// An argument whose name says that it is the size along that axis.
std::optional<SymbolId> Planner::sizeNamedFor(std::size_t axis) const
{
    const auto found = std::ranges::find_if(m_trace.integers, [&](const IntegerArgument& integer) {
        const bool isLoopBound =
            roleOf(integer.symbol) == Role::Length || roleOf(integer.symbol) == Role::Divisor;
        return isSpareSize(integer) && axisSuggestedBy(integer.name) == axis && !isLoopBound;
    });
    return found == m_trace.integers.end() || axisCount() == 1 ? std::nullopt : std::optional(found->symbol);
}

/// An argument that sounds like a size, and that no index needs.
std::optional<SymbolId> Planner::unusedSize()
{
    for (const IntegerArgument& integer : m_trace.integers) {
        Role& role = m_quantities[integer.symbol].role;
        const bool isUnused =
            role == Role::Stated ? !m_evidence.inIndices.contains(integer.symbol) : role <= Role::Setting;
        if (isUnused && isSpareSize(integer) && (!axisSuggestedBy(integer.name) || axisCount() == 1)) {
            role = std::max(role, Role::Extent);
            return integer.symbol;
        }
    }
    return std::nullopt;
}

/// How many rows or elements one group covers.
Polynomial Planner::itemsPerGroup(std::size_t axis) const
{
    const Axis& own = m_trace.axes[axis];
    std::optional<std::int64_t> tile;
    for (const Access& access : m_trace.accesses) {
        const Polynomial step = access.index.empty() ? 0 : access.index[0].split(own.groupId).first;
        if (step == 0 || m_trace.memories[access.memory].dimensions > 0)
            continue;
        // In `(2 * y + k) * pitch`, a work-item has two rows.
        const Polynomial unit(step.terms().begin()->first, m_trace.memories[access.memory].elementSize);
        const auto sharesRows = [&](SymbolId id) {
            return m_symbols[id].kind == Symbol::Kind::Counter && access.index[0].split(id).first == unit;
        };
        const bool hasRows = !quantitiesIn(unit).empty() && step.dividedBy(unit).first.asConstant() > 1 &&
                             std::ranges::any_of(access.index[0].symbols(), sharesRows);
        if (hasRows && access.writes)
            return step.dividedBy(unit).first;
        if (!hasRows && own.localId != 0 &&
            step == access.index[0].split(*own.localId.asSymbol()).first * own.localSize)
            return own.localSize;
        const std::int64_t size =
            std::abs(step.terms().begin()->second) / m_trace.memories[access.memory].elementSize;
        tile = std::min(tile.value_or(size), size);
    }
    return tile >= 8 && m_group.matters ? *tile : !tile ? own.localSize : 1;
}

/// In `y * 1024 + x`, x runs to 1024; likewise where constant offsets are 1024 apart.
std::optional<Polynomial> Planner::extentFromConstants(std::size_t axis) const
{
    const Axis& own = m_trace.axes[axis];
    std::optional<std::int64_t> groups;
    std::map<std::pair<std::size_t, Polynomial>, std::set<std::int64_t>> offsets;
    std::map<std::size_t, std::array<std::int64_t, 3>> gaps;
    const auto consider = [&](std::int64_t pitch, std::int64_t step, std::int64_t least) {
        if (pitch > step && pitch % step == 0 && pitch / step * m_group.sizes[axis] >= least)
            groups = std::min(groups.value_or(pitch / step), pitch / step);
    };
    for (const Access& access : m_trace.accesses) {
        const Memory& memory = m_trace.memories[access.memory];
        if (memory.kind != Memory::Kind::Buffer || memory.dimensions > 0)
            continue;
        const Polynomial& index = access.index[0];
        const Polynomial factor = index.split(own.groupId).first;
        if (factor == 0 || m_symbols.varies(factor) || !quantitiesIn(factor).empty() ||
            m_symbols.evaluate(factor) < 1 ||
            std::ranges::any_of(m_trace.axes, [&](const Axis& other) { return factor.has(other.groups); }))
            continue;
        const auto step = static_cast<std::int64_t>(m_symbols.evaluate(factor));
        for (const SymbolId id : index.symbols()) {
            if (m_symbols[id].varies && id != own.groupId)
                consider(index.split(id).first.asConstant().value_or(0), step, 16);
        }
        std::set<std::int64_t>& constants = offsets[{access.memory, index - index.constantTerm()}];
        constants.insert(index.constantTerm());
        std::int64_t gap = 0;
        for (const std::int64_t constant : constants)
            gap = std::gcd(gap, constant - *constants.begin());
        // A stencil's neighbours are a constant apart too, but never all of them a whole row.
        gaps[access.memory] = {gap, step, constants.size() > 3 ? 16 : 4096};
    }
    for (const auto& [memory, gap] : gaps)
        consider(gap[0], gap[1], gap[2]);
    return groups ? std::optional<Polynomial>(*groups) : std::nullopt;
}

/// In `p[id]` beside `p[k]` for `k < n`, the id runs to n.
bool Planner::extentFromSharedBuffer(std::size_t axis)
{
    const SymbolId groups = m_trace.axes[axis].groups;
    std::map<std::size_t, std::pair<std::optional<Polynomial>, std::optional<Polynomial>>> ends;
    for (const Access& access : m_trace.accesses) {
        const Memory& memory = m_trace.memories[access.memory];
        if (memory.kind != Memory::Kind::Buffer || memory.dimensions > 0)
            continue;
        auto& [byId, byLoop] = ends[access.memory];
        const bool hasId = access.index[0].has(m_trace.axes[axis].groupId);
        if (hasId ? byId.has_value()
                  : byLoop || (m_symbols.originsOf(access.index[0]) & ~localIdOrigin(axis)) != 0)
            continue;
        const auto last = upperBound(m_symbols, access.index[0], access.facts);
        if (last && (hasId || !quantitiesIn(*last).empty()))
            (hasId ? byId : byLoop) = *last + access.size;
    }
    return std::ranges::any_of(ends, [&](const auto& entry) {
        const auto& [byId, byLoop] = entry.second;
        const auto [factor, rest] = byId.value_or(0).split(groups);
        return byLoop && factor != 0 && rest == 0 &&
               m_symbols.evaluate(*byLoop) >=
                   16 * m_symbols.evaluate(factor) / m_symbols.evaluate(m_trace.axes[axis].localSize) &&
               define(groups, m_symbols.ceiling(*byLoop, factor),
                      "the id runs over a buffer that a loop also runs over");
    });
}

void Planner::defaultExtent(std::size_t axis)
{
    const Axis& own = m_trace.axes[axis];
    if (!isAxisOpen(own.groups))
        return;
    if (const auto& guard = m_partialGuards[axis];
        guard &&
        std::ranges::all_of(quantitiesIn(guard->extent),
                            [&](SymbolId id) { return roleOf(id) != Role::Window; }) &&
        define(own.groups, m_symbols.ceiling(guard->extent, guard->step),
               "it covers the bound that the kernel compares its id with"))
        return;
    if (const auto groups = extentFromConstants(axis);
        groups && define(own.groups, *groups, "the id runs along a row of constant length"))
        return;
    if (extentFromSharedBuffer(axis))
        return;

    std::vector<SymbolId> sizes;
    for (const IntegerArgument& integer : m_trace.integers) {
        const bool isSize =
            roleOf(integer.symbol) == Role::Stated
                ? m_evidence.inIndices.contains(integer.symbol) && m_symbols[integer.symbol].value > 3
                : m_quantities[integer.symbol].scales;
        if (isFloatingPoint(integer.type.scalar))
            continue;
        if (isSize || (m_symbols[integer.symbol].definition && roleOf(integer.symbol) > Role::Pitch))
            sizes.push_back(integer.symbol);
    }
    std::optional<SymbolId> size =
        m_trace.askedSizes.contains(axis) ? m_trace.askedSizes.at(axis) : sizeNamedFor(axis);
    size = size ? size : unusedSize();
    size = !size && sizes.size() == 1 && !axisSuggestedBy(m_symbols[sizes[0]].name) ? sizes[0] : size;
    const Polynomial step = itemsPerGroup(axis);
    const char* reason = "nothing bounds the id, so it runs to this size";
    if (size && define(own.groups, m_symbols.ceiling(Polynomial::of(*size), step), reason))
        return;
    const bool countsGroups = m_group.matters && step == 1;
    const Polynomial chosen = helper({countsGroups       ? std::array{"groups", "groups_y", "groups_z"}[axis]
                                      : axisCount() == 1 ? "n"
                                                         : std::array{"width", "height", "depth"}[axis],
                                      "items"},
                                     "nothing bounds the id, so any size will do");
    if (const auto& grid = m_options.host.grid; axis < grid.size() && grid[axis])
        m_quantities[*chosen.asSymbol()].hostValue =
            static_cast<double>(*grid[axis]) * m_symbols.evaluate(step);
    define(own.groups, m_symbols.ceiling(chosen, step), reason);
}

} // namespace ks::guessing
