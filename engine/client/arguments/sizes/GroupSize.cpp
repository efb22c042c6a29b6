#include "engine/client/arguments/sizes/GroupSize.h"

#include "engine/client/arguments/algebra/Bounds.h"
#include "engine/client/arguments/sizes/Evidence.h"
#include "engine/common/base/Text.h"

#include <algorithm>
#include <numeric>

namespace ks::guessing {
namespace {

constexpr std::int64_t unconstrained = 2048; ///< More than any device allows.

class GroupChooser {
public:
    GroupChooser(KernelTrace& trace, std::int64_t maxItems)
        : m_trace(trace), m_symbols(trace.symbols), m_evidence(trace), m_maxItems(maxItems)
    {
        for (std::size_t axis = 0; axis < 3; ++axis)
            m_open[axis] = trace.uses(localIdOrigin(axis)) && !isOnlyGlobal(trace.axes[axis]);
        if (trace.cooperates && m_open == std::array<bool, 3>{} && trace.uses(localIdOrigin(0)))
            m_open[0] = true;
        m_choice.matters = std::ranges::count(m_open, true) > 0;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            if (trace.uses(groupIdOrigin(axis)) && !trace.uses(localIdOrigin(axis)))
                m_choice.matters = true;
        }
        if (m_choice.matters && m_open == std::array<bool, 3>{})
            m_open[0] = trace.uses(localIdOrigin(0));
        m_choice.reason = m_choice.matters ? "the kernel uses no local id" : "";
        findArrayLimits();
    }

    GroupChoice fromBody(std::int64_t usualItems)
    {
        const auto open = std::ranges::count(m_open, true);
        for (std::size_t axis = 0; axis < 3; ++axis) {
            if (const auto tile = m_open[axis] ? tileAlong(m_trace.axes[axis]) : std::nullopt)
                fix(axis, *tile, "the kernel's indices step by this size from group to group");
        }
        const std::array<bool, 3> free = m_open;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            if (free[axis] && largestFitting(axis) < unconstrained)
                fix(axis, largestFitting(axis), "the largest group that the local arrays have room for");
        }
        for (std::size_t axis = 0; axis < 3; ++axis) {
            if (!m_open[axis])
                continue;
            m_choice.sizes[axis] = open == 1 ? usualItems : open == 2 ? 16 : axis < 2 ? 8 : 4;
            m_choice.isAdjustable[axis] = true;
            m_choice.reason = m_open == free && open == std::ranges::count(free, true)
                                  ? "a usual size, since the kernel works with any"
                                  : m_choice.reason;
        }
        shrinkToFit(free);
        return m_choice;
    }

    GroupChoice given(const std::vector<std::int64_t>& sizes, std::string reason)
    {
        std::ranges::copy_n(sizes.begin(), std::min<std::ptrdiff_t>(std::ssize(sizes), 3),
                            m_choice.sizes.begin());
        m_choice.matters = true;
        m_choice.reason = std::move(reason);
        return m_choice;
    }

    bool matters() const { return m_choice.matters; }

    bool fits(const std::array<std::int64_t, 3>& sizes)
    {
        setSizes(sizes);
        return std::ranges::all_of(m_excesses,
                                   [&](const Polynomial& excess) { return m_symbols.evaluate(excess) <= 0; });
    }

private:
    /// Whether the ids and sizes occur only as the global id and the global size.
    bool isOnlyGlobal(const Axis& axis) const
    {
        const SymbolId size = *axis.localSize.asSymbol();
        const auto isGlobal = [&](const Polynomial& sum) {
            const Polynomial folded = sum.with(*axis.localId.asSymbol(),
                                               axis.localId - axis.localSize * Polynomial::of(axis.groupId));
            const auto [times, rest] = folded.dividedBy(axis.localSize * Polynomial::of(axis.groups));
            return !folded.has(axis.groupId) && !rest.has(size) && !rest.has(axis.groups) && !times.has(size);
        };
        const auto dividesByIt = [&](SymbolId id) {
            return m_symbols[id].b.has(size) && !m_symbols[id].b.has(axis.groups) &&
                   !m_symbols.varies(m_symbols[id].b);
        };
        return std::ranges::all_of(m_evidence.sums, isGlobal) &&
               std::ranges::none_of(m_evidence.inIndices, dividesByIt) &&
               std::ranges::all_of(m_evidence.facts,
                                   [&](std::size_t fact) { return isGlobal(m_symbols.fact(fact).value); });
    }

    /// The 16 of `16 * group + id`, or of a loop from the id in steps of 16.
    std::optional<std::int64_t> tileAlong(const Axis& axis) const
    {
        std::optional<std::int64_t> tile;
        for (const Polynomial& sum : m_evidence.sums) {
            const Polynomial step = sum.split(*axis.localId.asSymbol()).first;
            // Where the group's own size is a step, the kernel adapts to it.
            if (step == 0 || sum.has(*axis.localSize.asSymbol()))
                continue;
            for (const SymbolId id : sum.symbols()) {
                const bool isCounter = m_symbols[id].kind == Symbol::Kind::Counter;
                const auto [times, rest] = sum.split(id).first.dividedBy(step);
                const std::int64_t size = rest == 0 ? times.asConstant().value_or(0) : 0;
                if ((id == axis.groupId || isCounter) && size >= (isCounter ? 8 : 2) && size < unconstrained)
                    tile = std::min(tile.value_or(size), size);
            }
        }
        return tile ? tile : foldedTileAlong(axis);
    }

    /// In `32 * group + id / 32`, a flat group covers a tile of 32 rows of 32.
    std::optional<std::int64_t> foldedTileAlong(const Axis& axis) const
    {
        for (const Polynomial& sum : m_evidence.sums) {
            for (const SymbolId id : sum.symbols()) {
                const Symbol& row = m_symbols[id];
                if (row.kind != Symbol::Kind::Quotient || row.a != axis.localId || !row.b.asConstant())
                    continue;
                for (const Axis& other : m_trace.axes) {
                    const auto [rows, rest] = sum.split(other.groupId).first.dividedBy(sum.split(id).first);
                    const std::int64_t size =
                        rest == 0 ? rows.asConstant().value_or(0) * *row.b.asConstant() : 0;
                    if (size >= 32 && size < unconstrained && m_excesses.empty())
                        return size;
                }
            }
        }
        return std::nullopt;
    }

    void fix(std::size_t axis, std::int64_t size, const char* reason)
    {
        m_choice.sizes[axis] = size;
        m_choice.reason = reason;
        m_open[axis] = false;
    }

    void findArrayLimits()
    {
        for (const IntegerArgument& integer : m_trace.integers)
            m_symbols[integer.symbol].value = 1 << 20;
        setSizes({unconstrained, unconstrained, unconstrained});
        std::set<Polynomial> seen;
        for (const Limit& limit : m_trace.limits) {
            const auto isLoose = [&](SymbolId id) { return m_symbols[id].kind == Symbol::Kind::Unknown; };
            // A neighbour is often read in the branch for all that are not on an edge.
            const auto isVague = [&](std::size_t fact) { return m_symbols.fact(fact).isVague; };
            if (std::ranges::any_of(m_symbols.within(limit.index), isLoose) ||
                (std::ranges::any_of(limit.facts, isVague) &&
                 limit.index.constantTerm() >=
                     (limit.memory ? m_trace.memories[*limit.memory].elementSize : 1)))
                continue;
            const auto bound = upperBound(m_symbols, limit.index, limit.facts);
            if (bound && !bound->asConstant() && seen.insert(*bound - limit.extent).second)
                m_excesses.push_back(*bound - limit.extent + 1);
        }
        setSizes({1, 1, 1});
        std::erase_if(m_excesses, [&](const Polynomial& excess) { return m_symbols.evaluate(excess) > 0; });
    }

    void setSizes(const std::array<std::int64_t, 3>& sizes)
    {
        for (std::size_t axis = 0; axis < 3; ++axis)
            m_symbols[*m_trace.axes[axis].localSize.asSymbol()].value = static_cast<double>(sizes[axis]);
    }

    std::int64_t largestFitting(std::size_t axis)
    {
        std::array<std::int64_t, 3> sizes = {1, 1, 1};
        for (sizes[axis] = unconstrained; sizes[axis] > 1 && !fits(sizes);)
            sizes[axis] /= 2;
        return sizes[axis];
    }

    /// Halves the largest of the sizes that no tile dictates.
    void shrinkToFit(const std::array<bool, 3>& free)
    {
        std::array<std::int64_t, 3>& sizes = m_choice.sizes;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            if (!free[axis] && sizes[axis] > largestFitting(axis))
                sizes[axis] = largestFitting(axis);
        }
        while (sizes[0] * sizes[1] * sizes[2] > m_maxItems || !fits(sizes)) {
            std::optional<std::size_t> largest;
            for (std::size_t axis = 0; axis < 3; ++axis) {
                if (free[axis] && sizes[axis] > 1 && (!largest || sizes[axis] >= sizes[*largest]))
                    largest = axis;
            }
            if (!largest)
                return;
            sizes[*largest] /= 2;
        }
    }

    KernelTrace& m_trace;
    Symbols& m_symbols;
    Evidence m_evidence;
    std::int64_t m_maxItems;
    GroupChoice m_choice;
    std::array<bool, 3> m_open = {};
    std::vector<Polynomial> m_excesses; ///< By how much an index passes its array; none may be positive.
};

} // namespace

GroupShape GroupChoice::shape() const
{
    GroupShape shape;
    for (std::size_t axis = 0; axis < 3; ++axis)
        shape[axis] = isAdjustable[axis] ? std::nullopt : std::optional(sizes[axis]);
    return shape;
}

GroupChoice chooseGroup(KernelTrace& trace, const Kernel& kernel, const syntax::HostLaunch& host,
                        StatedValues& stated, std::int64_t maxItems)
{
    GroupChooser chooser(trace, maxItems);
    std::vector<std::int64_t> sizes;
    for (const Value& size : stated.group())
        sizes.push_back(
            static_cast<std::int64_t>(std::clamp<double>(stated.number(size).value_or(16), 1, 1 << 20)));
    if (!sizes.empty()) {
        GroupChoice choice = chooser.given(sizes, "");
        for (std::size_t axis = 0; axis < std::min<std::size_t>(sizes.size(), 3); ++axis)
            choice.isAdjustable[axis] =
                stated.group()[axis].text() && !parseInteger(*stated.group()[axis].text());
        return choice;
    }
    if (const auto& required = kernel.resources.requiredGroup; !required.empty())
        return chooser.given({required.begin(), required.end()}, "the kernel requires it");
    for (const auto& size : host.block)
        sizes.push_back(std::min(size.value_or(0), unconstrained));
    const std::int64_t items = std::reduce(sizes.begin(), sizes.end(), std::int64_t(1), std::multiplies());
    // A kernel that works with any group keeps to the sizes that the user states, whatever divides them.
    const bool followsUser =
        !stated.outer().empty() || std::ranges::any_of(kernel.parameters, [&](const Parameter& parameter) {
            return stated.sizeOf(parameter.name).has_value();
        });
    sizes.resize(sizes.empty() ? 0 : 3, 1);
    if (!sizes.empty() && items > 0 && items <= maxItems && (chooser.matters() || !followsUser) &&
        chooser.fits({sizes[0], sizes[1], sizes[2]}))
        return chooser.given(sizes, "as the host code launches it");

    GroupChoice choice = chooser.fromBody(std::min(host.maxThreads.value_or(256), maxItems));
    for (std::size_t axis = 0; axis < std::min<std::size_t>(stated.launch().global.size(), 3); ++axis) {
        const std::optional<double> global = stated.number(stated.launch().global[axis]);
        if (choice.isAdjustable[axis] && global >= 1 && global < 1e15)
            choice.sizes[axis] =
                !trace.uses(groupIdOrigin(axis)) && *global <= static_cast<double>(maxItems) && axis == 0
                    ? static_cast<std::int64_t>(*global)
                    : std::gcd(choice.sizes[axis], static_cast<std::int64_t>(*global));
    }
    return choice;
}

} // namespace ks::guessing
