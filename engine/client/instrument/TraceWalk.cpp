#include "engine/client/instrument/TraceWalk.h"

#include <algorithm>

namespace ks {
namespace {

/// So many of the latest values are searched for the elements of arrays.
constexpr std::size_t recentValues = 2048;

bool isFinite(const Type& type, const std::byte* bytes)
{
    if (type.form == Type::Form::Array || type.form == Type::Form::Struct)
        return std::ranges::all_of(columnsOf(type), [&](const Column& column) {
            return std::isfinite(loadDouble(column.scalar, bytes + column.offset));
        });
    for (std::uint64_t k = 0; type.form <= Type::Form::Vector && k < type.length; ++k) {
        if (!std::isfinite(loadDouble(type.scalar, bytes + k * sizeOf(type.scalar))))
            return false;
    }
    return true;
}

} // namespace

std::size_t stepFrom(const Trace& trace, std::size_t step, Stepping how, bool backwards)
{
    const std::uint32_t depth = trace.steps.at(step).depth;
    for (const std::size_t end = backwards ? 0 : trace.steps.size() - 1; step != end;) {
        step = backwards ? step - 1 : step + 1;
        const std::uint32_t now = trace.steps[step].depth;
        if (how == Stepping::Into || now < depth || (how == Stepping::Over && now == depth))
            break;
    }
    return step;
}

std::optional<std::size_t> runToLine(const Trace& trace, std::size_t step, const FileLine& line)
{
    const auto visits = trace.stepsByLine.find(line);
    if (visits == trace.stepsByLine.end())
        return std::nullopt;
    const auto next = std::ranges::upper_bound(visits->second, step);
    return next == visits->second.end() ? visits->second.front() : *next;
}

std::optional<std::size_t> nearestVisit(const Trace& trace, std::size_t step, const FileLine& line)
{
    const auto visits = trace.stepsByLine.find(line);
    if (visits == trace.stepsByLine.end())
        return std::nullopt;
    const auto next = std::ranges::upper_bound(visits->second, step);
    return next == visits->second.begin() ? *next : *std::prev(next);
}

const TraceValue* firstNonFinite(const Trace& trace)
{
    const TraceValue* first = nullptr;
    for (const std::vector<std::uint32_t>& indices : trace.valuesByProbe) {
        std::pair<std::uint32_t, std::uint8_t> known; // the size and the tag that `type` is for
        Type type;
        for (const std::uint32_t index : indices) {
            const TraceValue& value = trace.values[index];
            if (!value.hasValue)
                continue;
            if (std::exchange(known, {value.size, value.tag}) != std::pair(value.size, value.tag))
                type = trace.typeOf(value);
            if (!isFinite(type, trace.bytesOf(value))) {
                first = first ? std::min(first, &value) : &value;
                break;
            }
        }
    }
    return first;
}

std::vector<const TraceValue*> variablesAt(const Trace& trace, std::size_t step)
{
    const TraceStep& at = trace.steps.at(step);
    const std::size_t end = at.firstValue + trace.valuesOf(step).size();
    std::map<std::string, std::pair<std::uint32_t, const TraceValue*>> latest; // each with its first probe
    const auto take = [&](const TraceValue& value) {
        if (trace.steps[value.step].entry != at.entry || trace.isLoad(value) || !value.hasValue)
            return;
        auto& [probe, known] = latest.try_emplace(trace.nameOf(value), value.probe, &value).first->second;
        probe = std::min(probe, value.probe);
        known = std::max(known, &value);
    };
    for (const std::vector<std::uint32_t>& indices : trace.valuesByProbe) {
        if (const auto next = std::ranges::lower_bound(indices, end); next != indices.begin())
            take(trace.values[*std::prev(next)]);
    }
    for (std::size_t k = end - std::min(end, recentValues); k < end; ++k) {
        if (const TraceValue& value = trace.values[k];
            value.array >= 0 &&
            trace.arrays[static_cast<std::size_t>(value.array)].space == AddressSpace::Private)
            take(value);
    }
    std::vector<std::tuple<std::uint32_t, std::int64_t, const TraceValue*>> sorted;
    for (const auto& [name, entry] : latest) {
        const TraceValue* value = entry.second;
        const TracedArray* array =
            value->array < 0 ? nullptr : &trace.arrays[static_cast<std::size_t>(value->array)];
        sorted.emplace_back(array && array->space != AddressSpace::Global ? array->source : entry.first,
                            value->offset, value);
    }
    std::ranges::sort(sorted);
    std::vector<const TraceValue*> variables;
    for (const auto& entry : sorted)
        variables.push_back(std::get<2>(entry));
    for (const TraceValue& value : trace.valuesOf(step)) {
        if (trace.isLoad(value) || !value.hasValue)
            variables.push_back(&value);
    }
    return variables;
}

std::vector<std::size_t> callStackAt(const Trace& trace, std::size_t step)
{
    std::vector<std::size_t> stack = {step};
    while (trace.steps.at(stack.back()).caller >= 0)
        stack.push_back(static_cast<std::size_t>(trace.steps[stack.back()].caller));
    return stack;
}

} // namespace ks
