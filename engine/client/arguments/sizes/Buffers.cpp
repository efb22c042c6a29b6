// Finds how large each buffer must be.
#include "engine/client/arguments/algebra/Bounds.h"
#include "engine/client/arguments/sizes/Planner.h"
#include "engine/common/base/Text.h"

#include <algorithm>

namespace ks::guessing {

void Planner::measure()
{
    // Of the accesses that differ only by a constant, the last and the first decide.
    std::map<std::tuple<std::size_t, std::vector<Polynomial>, Facts>, std::pair<Access, Polynomial>> distinct;
    for (const Access& access : m_trace.accesses) {
        if (access.index.empty())
            continue;
        std::vector<Polynomial> key = access.index;
        key[0] += -key[0].constantTerm();
        auto& [last, first] =
            distinct.try_emplace({access.memory, key, access.facts}, access, access.index[0]).first->second;
        if (access.index[0].constantTerm() + access.size > last.index[0].constantTerm() + last.size)
            last = access;
        if (access.index[0].constantTerm() < first.constantTerm())
            first = access.index[0];
    }
    m_reaches.assign(m_trace.memories.size(), {});
    for (const auto& [key, accesses] : distinct)
        extend(m_reaches[accesses.first.memory], accesses.first, accesses.second);
    m_passes.clear();
    for (const Loop& loop : m_trace.loops)
        m_passes.push_back(upperBound(m_symbols, Polynomial::of(loop.counter) + 1, loop.facts));
}

void Planner::extend(Reach& reach, const Access& access, const Polynomial& lowest)
{
    const Memory& memory = m_trace.memories[access.memory];
    const bool isFlat = memory.dimensions == 0;
    const std::int64_t elementSize = memory.castTo ? static_cast<std::int64_t>(memory.castTo->size)
                                     : memory.kind == Memory::Kind::Shared ? 1
                                                                           : memory.elementSize;
    reach.ends.resize(std::max(reach.ends.size(), access.index.size()));
    for (std::size_t axis = 0; axis < access.index.size(); ++axis) {
        const auto [elements, bytes] = access.index[axis].dividedBy(isFlat ? elementSize : 1);
        const std::int64_t unit = bytes == 0 && isFlat ? elementSize : 1;
        const auto last = upperBound(m_symbols, bytes == 0 ? elements : access.index[axis], access.facts);
        if (!last) {
            reach.unbounded = reach.unbounded.value_or(0) | m_symbols.originsOf(access.index[axis]);
            continue;
        }
        const Polynomial end =
            isFlat ? m_symbols.ceiling(*last * unit + access.size, elementSize) : *last + 1;
        reach.ends[axis] = reach.ends[axis] ? m_symbols.larger(*reach.ends[axis], end) : end;
    }
    // Only for a plain sum of ids and counters is the lowest index one that is really reached.
    const auto isPlain = [&](SymbolId id) {
        return !m_symbols[id].varies || m_symbols[id].kind <= Symbol::Kind::Counter;
    };
    const bool mayBeNegative =
        std::ranges::any_of(lowest.terms(), [](const auto& term) { return term.second < 0; });
    if (memory.kind != Memory::Kind::Buffer || !isFlat || !mayBeNegative ||
        !std::ranges::all_of(lowest.symbols(), isPlain) ||
        std::ranges::any_of(access.facts, [&](std::size_t fact) { return m_symbols.fact(fact).isVague; }))
        return;
    if (const auto first = lowerBound(m_symbols, lowest, access.facts);
        first && m_symbols.evaluate(*first) < 0)
        reach.start = m_symbols.quotient(*first, elementSize);
}

/// The factors by which the memory's indices step from row to row.
std::vector<Polynomial> Planner::pitchesOf(std::size_t memory) const
{
    std::set<Polynomial> found;
    for (const Access& access : m_trace.accesses) {
        if (access.memory != memory)
            continue;
        for (const auto& [monomial, coefficient] : access.index[0].terms()) {
            for (const SymbolId id : m_symbols.varies({monomial, 1}) ? monomial : Polynomial::Monomial()) {
                const auto axis = std::ranges::find(m_trace.axes, id, &Axis::groups);
                if (axis != m_trace.axes.end() &&
                    !m_guards[static_cast<std::size_t>(axis - m_trace.axes.begin())])
                    found.insert(Polynomial::of(id) * axis->localSize);
                else if (!m_symbols[id].varies && !quantitiesIn(Polynomial::of(id)).empty() &&
                         m_symbols.evaluate(Polynomial::of(id)) > 1)
                    found.insert(Polynomial::of(id));
            }
        }
    }
    // A pitch that more terms share belongs to a faster axis.
    std::vector<Polynomial> pitches(found.begin(), found.end());
    const Polynomial& index = std::ranges::find(m_trace.accesses, memory, &Access::memory)->index[0];
    std::ranges::stable_sort(pitches, std::greater(), [&](const Polynomial& pitch) {
        return index.dividedBy(pitch).first.terms().size();
    });
    return pitches;
}

/// Rounds a count up to whole rows, and to a border that the kernel leaves out.
std::vector<Polynomial> Planner::inRows(const Polynomial& count, const std::vector<Polynomial>& pitches)
{
    for (const Polynomial& pitch : pitches) {
        auto [rows, rest] = count.dividedBy(pitch);
        const auto [moreRows, left] = m_symbols.expanded(rest).dividedBy(m_symbols.expanded(pitch));
        if (moreRows.asConstant() && moreRows != 0)
            std::tie(rows, rest) = std::pair(rows + moreRows, left);
        if (rest != 0 && m_symbols.evaluate(rest - pitch) == 0)
            std::tie(rows, rest) = std::pair(rows + 1, rest - pitch);
        // Where the last row runs on to a whole tile, every row gets room for that.
        const Polynomial padded = withoutAxes(pitch + rest);
        const bool isPadded = rest != 0 && padded.terms().size() == 1 && m_symbols.evaluate(rest) == 0 &&
                              m_symbols.isAlwaysAtLeast(rest, 0);
        const bool isWithinRow =
            m_symbols.isAlwaysAtLeast(pitch, rest) && m_symbols.isAlwaysAtLeast(rest, -pitch);
        if (rows.asConstant() || (!isPadded && !isWithinRow))
            continue;
        std::vector<Polynomial> shape =
            inRows(rows + (isPadded || m_symbols.isAlwaysAtLeast(0, rest) ? 0 : 1), pitches);
        shape.push_back(isPadded ? padded : pitch);
        return shape;
    }
    const std::int64_t border = count.asConstant() ? 0 : count.constantTerm();
    return {border < 0 && border >= -4 ? count - border : count};
}

/// The slowest axis comes first.
std::vector<Polynomial> Planner::shapeOf(std::size_t index)
{
    const Memory& memory = m_trace.memories[index];
    const Reach& reach = m_reaches[index];
    const Polynomial items = itemsAlong(0) * itemsAlong(1) * itemsAlong(2);
    std::vector<Polynomial> shape;
    const bool isImage = memory.kind == Memory::Kind::Image;
    for (std::size_t axis = isImage && memory.dimensions == 0 ? 2 : memory.dimensions; axis-- > 0;) {
        std::optional<Polynomial> size = axis < reach.ends.size() ? reach.ends[axis] : std::nullopt;
        const bool isLaunched = axis < 3 && m_trace.uses(groupIdOrigin(axis));
        // A sampler copes with coordinates past an image's edge, so an input is as large as the launch,
        // unless the launch has fewer dimensions.
        if (isImage && !memory.written && isLaunched && axisCount() >= memory.dimensions &&
            (!size || std::ranges::any_of(m_trace.accesses, [&](const Access& access) {
                return access.memory == index && axis < access.index.size() &&
                       (m_symbols.originsOf(access.index[axis]) & groupIdOrigin(axis));
            })))
            size = m_guards[axis] ? m_guards[axis]->extent : itemsAlong(axis);
        if (const auto asked = m_trace.askedSizes.find(axis); asked != m_trace.askedSizes.end())
            size = size && (!isImage || memory.written) &&
                           m_symbols.evaluate(*size - Polynomial::of(asked->second)) > 0
                       ? *size
                       : Polynomial::of(asked->second);
        shape.push_back(size.value_or(memory.dimensions > 2 ? 64 : 512));
    }
    if (!shape.empty())
        return shape;
    const Polynomial usual = memory.kind == Memory::Kind::Buffer
                                 ? items
                                 : m_trace.axes[0].localSize * m_trace.axes[1].localSize *
                                       m_trace.axes[2].localSize *
                                       (memory.kind == Memory::Kind::Shared ? 16 : 1);
    if (reach.ends.empty() || !reach.ends[0])
        return {memory.kind == Memory::Kind::Buffer && (reach.unbounded || memory.escapes)
                    ? m_symbols.larger(usual, 4096)
                    : usual};
    if (m_symbols.evaluate(*reach.ends[0]) < 1)
        return {1};
    if (reach.unbounded || memory.escapes)
        return {m_symbols.larger(*reach.ends[0], usual)};
    if (memory.kind != Memory::Kind::Buffer)
        return {*reach.ends[0]};
    // In `3 * (y * width + x) + channel`, the 3 is the fastest axis.
    const Polynomial& first = std::ranges::find(m_trace.accesses, index, &Access::memory)->index[0];
    for (const std::int64_t channels : {4, 3, 2}) {
        const auto [count, rest] = reach.ends[0]->dividedBy(channels);
        shape = inRows(count, pitchesOf(index));
        if (rest == 0 && shape.size() > 1 &&
            (first - first.constantTerm()).dividedBy(channels * memory.elementSize).second == 0) {
            shape.emplace_back(channels);
            return shape;
        }
    }
    return inRows(*reach.ends[0], pitchesOf(index));
}

void Planner::doubtReach(std::size_t index)
{
    const Memory& memory = m_trace.memories[index];
    const Reach& reach = m_reaches[index];
    if (memory.kind != Memory::Kind::Buffer)
        return;
    for (std::size_t source = 0; reach.unbounded && source < m_trace.memories.size(); ++source) {
        const Memory& other = m_trace.memories[source];
        if ((*reach.unbounded & memoryOrigin(source)) && other.kind == Memory::Kind::Buffer &&
            !other.atomic && !isFloatingPoint(other.type.scalar))
            m_fills.try_emplace(source, 64, true);
    }
    if (m_stated.sizeOf(memory.name) || memory.isVariable)
        return;
    if (reach.unbounded)
        doubt(memory.name, "no bound was found for an index into it");
    else if (reach.start)
        doubt(memory.name, concat("the kernel seems to reach before its start, to index ",
                                  static_cast<std::int64_t>(m_symbols.evaluate(*reach.start))));
    else if (memory.escapes)
        doubt(memory.name, "it is passed to code that could not be followed");
    else if (reach.ends.empty() && m_trace.isPartial)
        doubt(memory.name, "the code that uses it could not be read");
}

void Planner::describeBuffers()
{
    for (std::size_t index = 0; index < m_trace.memories.size(); ++index)
        doubtReach(index);
    std::optional<Polynomial> shared;
    for (std::size_t index = 0; index < m_trace.memories.size(); ++index) {
        const Memory& memory = m_trace.memories[index];
        if (memory.kind == Memory::Kind::Fixed)
            continue;
        const std::vector<Polynomial> shape = shapeOf(index);
        if (memory.kind == Memory::Kind::Shared) {
            shared = shared ? m_symbols.larger(*shared, shape[0]) : shape[0];
            continue;
        }
        InferredBuffer buffer{memory};
        for (const Polynomial& size :
             m_stated.sizeOf(memory.name) || memory.isVariable ? std::vector<Polynomial>() : shape)
            buffer.shape.push_back(text(size));
        for (const Polynomial& size : shape)
            buffer.count *= m_symbols.evaluate(size);
        buffer.reason = memory.kind == Memory::Kind::Image ? "as large as the launch"
                        : m_reaches[index].ends.empty()    ? "the kernel does not seem to use it"
                                                           : "as large as its largest index";
        describeContents(index, buffer);
        m_result.buffers.push_back(std::move(buffer));
    }
    if (shared)
        m_result.sharedBytes = text(*shared);
}

/// Only where index and conditions are plain sums of ids and counters is the largest index really reached.
void Planner::findOverruns()
{
    const auto isPlain = [&](const Polynomial& value) {
        return std::ranges::all_of(value.symbols(),
                                   [&](SymbolId id) { return m_symbols[id].kind <= Symbol::Kind::Counter; });
    };
    const auto isPlainFact = [&](std::size_t fact) {
        return !m_symbols.fact(fact).isNonZero && isPlain(m_symbols.fact(fact).value);
    };
    std::set<std::pair<Polynomial, Facts>> seen;
    for (const Limit& limit : m_trace.limits) {
        if (!limit.memory || !isPlain(limit.index) || !std::ranges::all_of(limit.facts, isPlainFact) ||
            !seen.emplace(limit.index - limit.extent, limit.facts).second)
            continue;
        const Memory& memory = m_trace.memories[*limit.memory];
        const auto last = upperBound(m_symbols, limit.index, limit.facts);
        if (last && memory.kind == Memory::Kind::Fixed && !memory.name.empty() &&
            m_symbols.evaluate(*last) >= static_cast<double>(limit.extent))
            m_result.overruns.push_back(
                {memory.name,
                 "the kernel seems to reach past this array's end, so a macro or a size may not suit it"});
    }
}

} // namespace ks::guessing
