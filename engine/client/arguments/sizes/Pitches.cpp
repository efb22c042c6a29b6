// Ties sizes to each other: a pitch to the row that it spans, and arguments to what the experiment states.
#include "engine/client/arguments/algebra/Bounds.h"
#include "engine/client/arguments/sizes/NameHints.h"
#include "engine/client/arguments/sizes/Planner.h"
#include "engine/common/base/Text.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace ks::guessing {
namespace {

/// The largest factor of all terms that does not vary.
Polynomial commonFactor(const Symbols& symbols, const Polynomial& sum)
{
    Polynomial::Monomial shared = sum.terms().begin()->first;
    std::erase_if(shared, [&](SymbolId id) { return symbols[id].varies; });
    std::int64_t divisor = 0;
    for (const auto& [monomial, coefficient] : sum.terms()) {
        Polynomial::Monomial both;
        std::ranges::set_intersection(shared, monomial, std::back_inserter(both));
        shared = both;
        divisor = std::gcd(divisor, coefficient);
    }
    return {shared, divisor};
}

int slowestAxis(Origins origins)
{
    return static_cast<int>(std::bit_width((origins | origins >> 3) & 7));
}

/// `round_up(n, 256)` becomes `n`.
Polynomial withoutRounding(const Symbols& symbols, Polynomial value)
{
    for (const SymbolId id : value.symbols()) {
        const Symbol& symbol = symbols[id];
        const auto [times, rest] = value.dividedBy(symbol.b * Polynomial::of(id));
        if (symbol.kind == Symbol::Kind::Ceiling && !rest.has(id))
            value = times * symbol.a + rest;
    }
    return value;
}

} // namespace

/// The argument behind `pitch / 4`.
std::optional<SymbolId> Planner::pitchInBytes(SymbolId id) const
{
    const Symbol& symbol = m_symbols[id];
    const auto argument =
        symbol.kind == Symbol::Kind::Quotient && symbol.b.asConstant() ? symbol.a.asSymbol() : std::nullopt;
    return argument && m_quantities.contains(*argument) ? argument : std::nullopt;
}

/// The faster axes come first, since a slice's pitch spans its rows.
void Planner::solvePitches()
{
    std::vector<std::pair<int, SymbolId>> order;
    for (auto id = m_evidence.inIndices.rbegin(); id != m_evidence.inIndices.rend(); ++id) {
        const SymbolId argument = pitchInBytes(*id).value_or(*id);
        if (!m_quantities.contains(argument) || quantitiesIn(Polynomial::of(argument)).empty())
            continue;
        int rank = 4;
        for (const Polynomial& sum : m_evidence.sums) {
            const Polynomial position = sum.split(*id).first;
            const Origins ids = m_symbols.originsOf(position) & idOrigins;
            if (!position.asConstant())
                rank = std::min(rank, ids == 0 ? 3 : std::countr_zero((ids | ids >> 3) & 7));
        }
        if (rank < 4 && (m_quantities[argument].scales || roleOf(argument) == Role::Stated ||
                         m_symbols[argument].definition))
            order.emplace_back(rank, *id);
    }
    std::ranges::stable_sort(order, {}, &std::pair<int, SymbolId>::first);
    for (const auto& [rank, pitch] : order)
        solvePitch(pitch);
}

/// For `factor * pitch * row + column`, the factor and the number of columns, both in bytes.
std::optional<std::pair<Polynomial, Polynomial>> Planner::rowOf(SymbolId pitch, const Polynomial& index,
                                                                const Facts& facts)
{
    const auto [position, rest] = index.split(pitch);
    if (position.asConstant())
        return std::nullopt;
    const Polynomial factor = commonFactor(m_symbols, position - position.constantTerm());
    Polynomial column;
    for (const auto& [monomial, coefficient] : rest.terms()) {
        const Polynomial term(monomial, coefficient);
        const std::vector<SymbolId> sizes = quantitiesIn(commonFactor(m_symbols, term));
        const auto isOuter = [&](SymbolId id) {
            return !factor.has(id) && isOpen(id) && roleOf(id) == Role::Pitch;
        };
        const bool repeats = std::ranges::any_of(
            monomial, [&](SymbolId id) { return m_symbols[id].varies && position.has(id); });
        const bool isSlower =
            !std::ranges::all_of(sizes, [&](SymbolId id) { return factor.has(id); }) &&
            slowestAxis(m_symbols.originsOf(term)) > slowestAxis(m_symbols.originsOf(position)) &&
            (m_symbols.originsOf(position) & idOrigins) != 0;
        if (!monomial.empty() && !repeats && !isSlower && std::ranges::none_of(sizes, isOuter) &&
            sizes.size() <= quantitiesIn(factor).size() + 1)
            column += term;
    }
    // A row with no varying column is a record, as the `x`, `y` and `z` of a point are.
    if (column == 0 && rest.constantTerm() > 0 && rest.constantTerm() < 256)
        column = rest.constantTerm();
    const auto last = upperBound(m_symbols, column, facts);
    if (!last || m_symbols.evaluate(factor) <= 0)
        return std::nullopt;
    return std::pair(factor, *last);
}

void Planner::solvePitch(SymbolId pitch)
{
    const SymbolId argument = pitchInBytes(pitch).value_or(pitch);
    std::vector<const Access*> accesses;
    for (const Access& access : m_trace.accesses) {
        if (m_trace.memories[access.memory].dimensions == 0 && access.index[0].has(pitch))
            accesses.push_back(&access);
    }
    std::ranges::stable_sort(accesses, std::greater(), [](const Access* access) {
        return std::pair(access->writes, access->index[0].constantTerm());
    });
    std::optional<Polynomial> needed;
    std::set<Polynomial> seen;
    for (const Access* access : accesses) {
        const Polynomial& index = access->index[0];
        const auto row = seen.insert(index - index.constantTerm()).second ? rowOf(pitch, index, access->facts)
                                                                          : std::nullopt;
        if (!row)
            continue;
        const Polynomial length = row->second + access->size;
        if (solveAxis(argument, withoutAxes(length), row->first * Polynomial::of(pitch)))
            continue;
        Polynomial least = m_symbols.ceiling(withoutRounding(m_symbols, withoutAxes(length)), row->first);
        if (least.constantTerm() < 0 && least.constantTerm() > -8 && !least.asConstant())
            least += -least.constantTerm();
        if (!m_symbols.within(m_symbols.expanded(least, {argument})).contains(argument))
            needed = needed ? m_symbols.larger(*needed, least) : least;
    }
    // The `tile` of `group * tile + local_id` is the group's size, even where an index is also divided by it.
    const bool isTile =
        roleOf(argument) == Role::Divisor && needed != Polynomial(1) && needed == m_trace.axes[0].localSize;
    if (needed && isOpen(argument) && (roleOf(argument) == Role::Pitch || isTile))
        definePitch(argument, argument == pitch ? *needed : *needed * m_symbols[pitch].b);
}

/// Lets an id that nothing bounds run along the row, unless another argument is named as the row's length.
bool Planner::solveAxis(SymbolId argument, const Polynomial& length, const Polynomial& available)
{
    const std::vector<SymbolId> parts = length.symbols();
    const auto groups =
        std::find_if(parts.rbegin(), parts.rend(), [&](SymbolId id) { return isAxisOpen(id); });
    if (groups == parts.rend())
        return false;
    const bool isFree = isOpen(argument) && roleOf(argument) == Role::Pitch;
    const auto axis = static_cast<std::size_t>(std::ranges::find(m_trace.axes, *groups, &Axis::groups) -
                                               m_trace.axes.begin());
    if (const auto named =
            isFree && !axisSuggestedBy(m_symbols[argument].name) ? sizeNamedFor(axis) : std::nullopt) {
        define(*groups, m_symbols.ceiling(Polynomial::of(*named), itemsPerGroup(axis)),
               "nothing bounds the id, so it runs to this size");
        return false;
    }
    const auto [step, rest] = length.split(*groups);
    if ((isFree && !rest.asConstant()) || m_symbols.evaluate(step) <= 0 ||
        !define(*groups, m_symbols.ceiling(available - (rest - rest.constantTerm()), step),
                "the id runs along a row, whose length is the pitch"))
        return false;
    m_quantities[argument].role = std::max(roleOf(argument), Role::Extent);
    return true;
}

void Planner::definePitch(SymbolId pitch, Polynomial needed)
{
    // Loops over tiles make a long expression of what is simply one of the sizes.
    for (const SymbolId size : needed.terms().size() > 2 ? quantitiesIn(needed) : std::vector<SymbolId>()) {
        if (m_symbols.evaluate(needed - Polynomial::of(size)) == 0)
            needed = Polynomial::of(size);
    }
    if (m_symbols.evaluate(needed) > 1 || !soundsLikeSize(m_symbols[pitch].name))
        define(pitch, needed,
               needed == 1 ? "a stride between single elements"
                           : "a pitch: the length of the rows that it steps over");
}

/// Where the kernel divides one free size by another, as channels by heads, equal sizes would leave a share
/// of 1.
void Planner::solveQuotients()
{
    std::set<SymbolId> parts = m_evidence.inIndices;
    for (const std::size_t fact : m_evidence.facts)
        parts.merge(m_symbols.within(m_symbols.fact(fact).value));
    const auto isFree = [&](SymbolId id) {
        return isAxisOpen(id) || (isOpen(id) && m_quantities[id].scales);
    };
    for (const SymbolId id : parts) {
        const Symbol& quotient = m_symbols[id];
        if (quotient.kind != Symbol::Kind::Quotient || quotient.varies || quotient.b.terms().size() != 1 ||
            std::ranges::none_of(quotient.b.symbols(), isFree))
            continue;
        std::optional<SymbolId> whole = quotient.a.asSymbol();
        Polynomial divisor = quotient.b;
        if (const auto counted = whole ? pitchInBytes(*whole) : std::nullopt) {
            divisor = divisor * m_symbols[*whole].b;
            whole = counted;
        }
        if (whole && isOpen(*whole) && m_quantities[*whole].scales &&
            !m_symbols.within(m_symbols.expanded(divisor)).contains(*whole))
            define(*whole, divisor * helper({"share"}, "what a division of two sizes leaves for each part"),
                   "a multiple of what the kernel divides it by");
    }
}

/// Defines a size that is still open so that `needed` comes to no more than `available`.
bool Planner::solve(const Polynomial& needed, const Polynomial& available, bool onlyIfAlone,
                    const std::string& reason)
{
    const Polynomial plain = withoutRounding(m_symbols, m_symbols.expanded(needed));
    std::vector<SymbolId> open;
    std::ranges::copy_if(plain.symbols(), std::back_inserter(open), [&](SymbolId id) {
        return isAxisOpen(id) || (isOpen(id) && m_quantities[id].scales);
    });
    if (open.empty() || (onlyIfAlone && open.size() > 1))
        return false;
    const auto [factor, rest] = plain.split(open.back());
    if (factor.has(open.back()) || open.size() > 1) {
        // Sizes that only their product ties down share it equally.
        const auto& [monomial, coefficient] = *plain.terms().rbegin();
        const auto degree =
            std::ranges::count_if(monomial, [&](SymbolId id) { return std::ranges::count(open, id) > 0; });
        Polynomial fixed(monomial, coefficient);
        for (const SymbolId id : open)
            fixed = fixed.with(id, 1);
        if (plain.terms().size() > 1 || degree < 2 || coefficient < 1)
            return false;
        const Polynomial share = m_symbols.quotient(available, fixed);
        const std::string root = degree == 2
                                     ? concat("(int)sqrt(", text(share, false), ')')
                                     : concat("(int)pow(", text(share, false), " + 0.5, 1.0 / ", degree, ')');
        const double value =
            std::floor(std::pow(m_symbols.evaluate(share) + 0.5, 1.0 / static_cast<double>(degree)));
        return define(open.front(), Polynomial::of(m_symbols.named(root, value)), reason) &&
               (open.size() == 1 || solve(needed, available, false, reason));
    }
    return m_symbols.evaluate(factor) > 0 &&
           define(open.back(), m_symbols.quotient(available - rest, factor), reason);
}

void Planner::followStatedBuffers()
{
    std::vector<std::pair<std::size_t, StatedSize>> stated;
    for (const bool written : {true, false}) {
        for (std::size_t k = 0; k < m_trace.memories.size(); ++k) {
            const Memory& memory = m_trace.memories[k];
            if (const auto size = memory.isArgument() && memory.written == written
                                      ? m_stated.sizeOf(memory.name)
                                      : std::nullopt)
                stated.emplace_back(k, *size);
        }
    }
    if (stated.empty())
        return;
    measure();
    for (const bool onlyIfAlone : {true, false}) {
        for (const auto& [memory, size] : stated)
            followStatedBuffer(memory, size, onlyIfAlone);
    }
}

void Planner::followStatedBuffer(std::size_t memory, const StatedSize& size, bool onlyIfAlone)
{
    const std::vector<Polynomial> shape = shapeOf(memory);
    const std::string reason = concat("it follows from the size of '", size.name, "'");
    const auto measureOf = [&](const char* what, double value) {
        return Polynomial::of(m_symbols.named(concat(size.name, '.', what), value));
    };
    const bool isSquare = shape.size() > 1 && m_symbols.expanded(shape[0]) == m_symbols.expanded(shape[1]) &&
                          m_trace.memories[memory].dimensions == 0;
    if (shape.size() == 1 || shape.size() > 3 || isSquare || (size.rank != 0 && size.rank != shape.size())) {
        const Polynomial count = std::reduce(shape.begin(), shape.end(), Polynomial(1), std::multiplies());
        solve(count, measureOf("count", size.count.value_or(1 << 18)), onlyIfAlone, reason);
        return;
    }
    const double side =
        std::round(std::pow(size.count.value_or(1 << 18), 1.0 / static_cast<double>(shape.size())));
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
        solve(shape[shape.size() - 1 - axis], measureOf(std::array{"width", "height", "depth"}[axis], side),
              onlyIfAlone, reason);
}

void Planner::followStatedLaunch()
{
    const Value::List& outer = m_stated.outer();
    const bool countsGroups = !m_stated.launch().grid.empty();
    for (std::size_t axis = 0; axis < 3 && !outer.empty(); ++axis) {
        const Axis& own = m_trace.axes[axis];
        const Value size = axis < outer.size() && outer[axis].text() ? outer[axis] : Value{"1"};
        const auto whole = parseInteger(*size.text());
        Polynomial given =
            whole ? Polynomial(*whole)
                  : Polynomial::of(m_symbols.named(*size.text(), m_stated.number(size).value_or(1024)));
        given = countsGroups ? given : m_symbols.ceiling(given, own.localSize);
        if (!m_stated.isSettled(size)) {
            m_symbols[own.groups].name = m_symbols.text(given);
            continue;
        }
        if (m_guards[axis] && axis < outer.size())
            solve(m_guards[axis]->extent, given * m_guards[axis]->step, false, "it follows from the launch");
        else if (axis < outer.size() && !isAxisOpen(own.groups))
            solve(itemsAlong(axis), given * own.localSize, false, "it follows from the launch");
        m_symbols[own.groups].definition = given;
    }
}

} // namespace ks::guessing
