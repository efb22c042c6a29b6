// Chooses the value of the sizes that are free: the largest power of two at which a run is still quick.
//
// The choice does not depend on the device, so that every device gets the same problem.
#include "engine/client/arguments/algebra/Bounds.h"
#include "engine/client/arguments/sizes/Planner.h"

#include <algorithm>
#include <cmath>

namespace ks::guessing {
namespace {

constexpr double largestScale = 1 << 20, smallestScale = 2, largestShift = 16;
constexpr double maxWork = 3.5e9;     ///< Enough for a product of 512 × 512 matrices.
constexpr double maxBytes = 48 << 20; ///< Of all buffers together.
constexpr std::int64_t maxLocalBytes = 32 << 10;
constexpr double maxImageSide = 8192, maxVolumeSide = 2048; ///< What every device with images has.
constexpr double unknownPasses = 16;

} // namespace

/// A size that indexes a fixed array, or local memory, must fit it, and a shift must fit an integer.
void Planner::capSizes()
{
    for (const SymbolId id : m_evidence.inIndices) {
        for (const SymbolId bits : m_symbols[id].kind == Symbol::Kind::Power ? quantitiesIn(m_symbols[id].a)
                                                                             : std::vector<SymbolId>())
            m_quantities[bits].cap = std::min(m_quantities[bits].cap, largestShift);
    }
    std::vector<Limit> limits = m_trace.limits;
    for (const Access& access : m_trace.accesses) {
        if (!m_trace.memories[access.memory].isArgument())
            limits.push_back({access.index[0], maxLocalBytes, access.facts});
    }
    std::set<std::pair<Polynomial, Facts>> seen;
    for (const Limit& limit : limits) {
        if (!seen.emplace(limit.index - limit.extent, limit.facts).second)
            continue;
        setScale(largestScale, false);
        const auto last = upperBound(m_symbols, limit.index, limit.facts);
        if (!last || last->asConstant())
            continue;
        double scale = largestScale;
        while (scale >= 4 && m_symbols.evaluate(*last) >= static_cast<double>(limit.extent))
            setScale(scale /= 2, false);
        for (const SymbolId id : scale >= 4 && scale < largestScale ? quantitiesIn(m_symbols.expanded(*last))
                                                                    : std::vector<SymbolId>())
            m_quantities[id].cap = std::min(m_quantities[id].cap, scale);
    }
    setScale(1024, false);
}

void Planner::setScale(double scale, bool takesHostValues)
{
    for (const auto& [id, quantity] : m_quantities) {
        if (!quantity.scales)
            continue;
        Symbol& symbol = m_symbols[id];
        const auto shared = m_options.size.values.find(symbol.name);
        symbol.value = shared != m_options.size.values.end()        ? static_cast<double>(shared->second)
                       : takesHostValues && quantity.hostValue >= 1 ? *quantity.hostValue
                                                                    : std::min(scale, quantity.cap);
    }
}

double Planner::work() const
{
    double operations = m_trace.operations;
    std::vector<double> passes;
    for (std::size_t k = 0; k < m_trace.loops.size(); ++k) {
        const Loop& loop = m_trace.loops[k];
        const double own = m_passes[k] ? std::max(m_symbols.evaluate(*m_passes[k]), 1.0) : unknownPasses;
        passes.push_back(own * (loop.outer ? passes[*loop.outer] : 1));
        operations += loop.operations * passes.back();
    }
    return operations * m_symbols.evaluate(itemsAlong(0) * itemsAlong(1) * itemsAlong(2));
}

bool Planner::fitsBudget(double slack) const
{
    // All groups of a cooperative launch must be on the device at once.
    const double maxItems =
        m_trace.syncsGrid ? 1 << 13 : slack * (axisCount() == 1 || m_group.matters ? 1 << 20 : 1 << 18);
    double bytes = 0;
    for (std::size_t k = 0; k < m_reaches.size(); ++k) {
        const Memory& memory = m_trace.memories[k];
        auto size = static_cast<double>(memory.kind == Memory::Kind::Image ? 16
                                        : memory.castTo                    ? 4
                                                                           : memory.elementSize);
        for (const std::optional<Polynomial>& end : m_reaches[k].ends) {
            const double extent = end ? m_symbols.evaluate(*end) : 1;
            if (memory.kind == Memory::Kind::Image && memory.dimensions > 1 &&
                extent > (memory.dimensions > 2 ? maxVolumeSide : maxImageSide))
                return false;
            size *= extent;
        }
        bytes += memory.isArgument() ? size : 0;
    }
    const bool isGuessed = m_stated.outer().empty();
    return (!isGuessed || m_symbols.evaluate(itemsAlong(0) * itemsAlong(1) * itemsAlong(2)) <= maxItems) &&
           bytes <= slack * maxBytes && work() <= maxWork;
}

void Planner::chooseScale()
{
    const auto largestFitting = [&](bool takesHostValues) -> std::optional<double> {
        for (double scale = largestScale; scale >= (takesHostValues ? 16 : smallestScale); scale /= 2) {
            setScale(scale, takesHostValues);
            if (fitsBudget(takesHostValues ? 4 : 1))
                return scale;
        }
        return std::nullopt;
    };
    std::optional<double> scale;
    bool fromHost = false;
    if (m_options.size.scale > 0)
        scale = static_cast<double>(m_options.size.scale);
    else if (std::ranges::any_of(m_quantities, [](const auto& entry) {
                 return entry.second.scales && entry.second.hostValue;
             }))
        fromHost = (scale = largestFitting(true)).has_value();
    scale = scale ? scale : largestFitting(false);
    // Where what is stated or constant is over the budget already, tiny sizes would not help.
    setScale(scale.value_or(16), fromHost);
    for (auto& [id, quantity] : m_quantities) {
        if (!quantity.scales)
            continue;
        m_result.size.scale = static_cast<std::int64_t>(scale.value_or(16));
        m_result.size.values[m_symbols[id].name] = static_cast<std::int64_t>(m_symbols[id].value);
        if (fromHost && quantity.hostValue >= 1)
            quantity.reason = "as in the host code";
        else if (m_symbols[id].value == quantity.cap && quantity.cap < scale)
            quantity.reason += ", and no more than its arrays have room for";
    }
}

} // namespace ks::guessing
