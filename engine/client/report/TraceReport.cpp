#include "engine/client/report/TraceReport.h"

#include "engine/client/report/ResultJson.h"
#include "engine/client/report/TextWidth.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"

#include <algorithm>
#include <charconv>
#include <cstring>

namespace ks {
namespace {

constexpr std::size_t widestCode = 64;

std::string hexText(std::uint64_t value)
{
    std::array<char, 16> digits{};
    return concat(
        "0x", std::string_view(digits.data(), std::to_chars(digits.begin(), digits.end(), value, 16).ptr));
}

std::string pointerText(const Trace& trace, const Type& type, const std::byte* bytes)
{
    std::uint64_t address = 0;
    std::memcpy(&address, bytes, std::min<std::size_t>(type.size, sizeof address));
    for (const AddressSpace space : {AddressSpace::Global, AddressSpace::Shared, AddressSpace::Private}) {
        if (const auto found = address == 0 ? std::nullopt : trace.arrayAt(address, space)) {
            const TracedArray& array = trace.arrays[*found];
            const std::uint64_t offset = address - array.address;
            return offset == 0 ? array.name
                   : array.element.size > 0 && offset % array.element.size == 0
                       ? concat(array.name, " + ", offset / array.element.size)
                       : concat(array.name, " + ", offset, " bytes");
        }
    }
    return address == 0 ? "null" : hexText(address);
}

/// Calls `part` with the name, the type and the bytes of each component, element or field.
void forEachPart(const Type& type, const std::byte* bytes, const auto& part)
{
    if (type.form == Type::Form::Struct) {
        for (const Field& field : type.fields)
            part(field.name, field.type, bytes + field.offset);
        return;
    }
    const Type element = type.form == Type::Form::Vector ? scalarType(type.scalar) : type.element();
    for (std::uint64_t k = 0; k < type.length; ++k)
        part("", element, bytes + k * element.size);
}

std::string tracedText(const Trace& trace, const Type& type, const std::byte* bytes)
{
    if (type.form == Type::Form::Scalar)
        return scalarText(type.scalar, bytes);
    if (type.form == Type::Form::Pointer)
        return pointerText(trace, type, bytes);
    std::vector<std::string> parts;
    forEachPart(type, bytes, [&](const std::string& name, const Type& inner, const std::byte* at) {
        parts.push_back(type.name == "bytes"
                            ? hexText(static_cast<std::uint64_t>(loadDouble(inner.scalar, at)))
                            : concat(name, name.empty() ? "" : " = ", tracedText(trace, inner, at)));
    });
    return type.form == Type::Form::Vector ? concat('(', join(parts, ", "), ')')
                                           : concat('{', join(parts, ", "), '}');
}

Json tracedJson(const Trace& trace, const Type& type, const std::byte* bytes)
{
    if (type.form == Type::Form::Pointer || type.name == "bytes")
        return tracedText(trace, type, bytes);
    if (type.form == Type::Form::Scalar && isFloatingPoint(type.scalar))
        return doubleToJson(loadDouble(type.scalar, bytes));
    if (type.form == Type::Form::Scalar)
        return std::visit([](auto number) { return Json(number); }, loadNumber(type.scalar, bytes));
    Json json = type.form == Type::Form::Struct ? Json::object() : Json::array();
    forEachPart(type, bytes, [&](const std::string& name, const Type& inner, const std::byte* at) {
        (json.is_array() ? json.emplace_back() : json[name]) = tracedJson(trace, inner, at);
    });
    return json;
}

Json stepJson(const Trace& trace, std::size_t step, const std::vector<std::string>& files)
{
    Json json = {{"file", files.at(trace.lineOf(step).first)},
                 {"line", trace.lineOf(step).second},
                 {"function", trace.functionOf(step)},
                 {"depth", trace.steps[step].depth},
                 {"values", Json::object()}};
    for (const TraceValue& value : trace.valuesOf(step)) {
        const Json content =
            value.hasValue ? tracedJson(trace, trace.typeOf(value), trace.bytesOf(value)) : Json();
        const std::string name = trace.nameOf(value);
        if (value.hasValue && !trace.isLoad(value))
            json["values"][name] = content;
        if (trace.probes[value.probe].kind != Probe::Kind::Access)
            continue;
        Json access = {{"name", name}, {"value", content}};
        if (value.array >= 0)
            access.update({{"buffer", trace.arrays[static_cast<std::size_t>(value.array)].name},
                           {"index", trace.indexOf(value)}});
        if (value.isWild)
            access["out_of_bounds"] = true;
        json[trace.isLoad(value) ? "loads"
             : value.hasValue    ? "stores"
                                 : "atomics"]
            .push_back(std::move(access));
    }
    return json;
}

Json itemJson(const WorkItem& item)
{
    return {{"item", item.id}, {"launch", item.launch + 1}, {"iteration", item.iteration}};
}

/// The steps that a listing shows, in order.
std::vector<std::size_t> listedSteps(const Trace& trace, std::size_t maxSteps)
{
    const std::size_t count = trace.steps.size(), half = maxSteps / 2, around = 10;
    std::vector<std::size_t> steps;
    for (std::size_t step = 0; step < count; ++step) {
        if (count <= maxSteps || step < half || count - step <= half ||
            (trace.focus && *trace.focus - step <= around))
            steps.push_back(step);
    }
    return steps;
}

} // namespace

std::string valueText(const Trace& trace, const TraceValue& value)
{
    return value.isWild     ? "out of bounds"
           : value.hasValue ? tracedText(trace, trace.typeOf(value), trace.bytesOf(value))
                            : "atomic";
}

std::string stepText(const Trace& trace, std::size_t step)
{
    std::array<std::vector<std::string>, 2> lists;
    for (const TraceValue& value : trace.valuesOf(step)) {
        const std::string name = trace.nameOf(value), text = valueText(trace, value);
        if (name != text) // as a pointer to the buffer of its name is
            lists.at(trace.isLoad(value))
                .push_back(value.hasValue && !value.isWild ? concat(name, " = ", text)
                                                           : concat(name, " (", text, ')'));
    }
    return std::string(
        trimmed(concat(join(lists[0], ", "), lists[1].empty() ? "" : "  ← ", join(lists[1], ", "))));
}

std::string traceTitle(const Trace& trace)
{
    return concat("Work-item ", describe(trace.item.id, trace.groupShape.size()), " of ", trace.kernel,
                  trace.item.launch > 0 ? concat(", launch ", trace.item.launch + 1) : "",
                  trace.item.iteration > 0 ? concat(", iteration ", trace.item.iteration) : "");
}

Json traceJson(const Trace& trace, const std::string& folder, std::size_t maxSteps)
{
    if (trace.error)
        return {{"error", trace.error->message}};
    Json json = trace.kernel.empty() ? Json{{"item", nullptr}} : itemJson(trace.item);
    json.update({{"answer", trace.answer},
                 {"writers", Json::array()},
                 {"verified", trace.verified},
                 {"truncated", trace.gap || trace.steps.size() > maxSteps},
                 {"tracing_ns", trace.nanoseconds},
                 {"notes", trace.notes},
                 {"not_instrumented", Json::array()}});
    for (const Writer& writer : trace.writers) {
        json["writers"].push_back(itemJson(writer.item));
        json["writers"].back().update(
            {{"file", relativeTo(writer.place.file, folder)}, {"line", writer.place.line}});
    }
    std::vector<std::string> files;
    for (const std::string& path : trace.files)
        files.push_back(relativeTo(path, folder));
    for (const auto& [file, line] : trace.skipped)
        json["not_instrumented"].push_back({{"file", files.at(file)}, {"line", line}});
    Json& steps = json["steps"] = Json::array();
    for (std::size_t next = 0; const std::size_t step : listedSteps(trace, maxSteps)) {
        steps.push_back(stepJson(trace, step, files));
        if (std::exchange(next, step + 1) != step || trace.gap == step)
            steps.back()["after_gap"] = true;
    }
    return json;
}

std::string traceText(const Trace& trace, const SourceTexts& sources, const std::string& folder,
                      std::size_t maxSteps)
{
    const std::vector<std::size_t> steps = listedSteps(trace, maxSteps);
    std::map<FileLine, std::pair<std::string, std::string>> lines; // each one's place and code
    std::size_t placeWidth = 0, codeWidth = 0;
    for (const std::size_t step : steps) {
        const auto [entry, isNew] = lines.try_emplace(trace.lineOf(step));
        if (const Place place = trace.placeOf(step); isNew)
            entry->second = {concat(relativeTo(place.file, folder), ':', place.line),
                             replaced(std::string(sourceLine(sources, place)), "\t", "    ")};
        placeWidth = std::max(placeWidth, widthOf(entry->second.first));
        codeWidth = std::min(
            std::max(codeWidth, widthOf(entry->second.second) + std::size_t(2) * trace.steps[step].depth),
            widestCode);
    }
    std::string text = trace.kernel.empty()
                           ? ""
                           : concat('\n', traceTitle(trace), ": ", counted(trace.steps.size(), "step"), '\n');
    for (std::size_t next = 0; const std::size_t step : steps) {
        if (step > next)
            text += concat("  … ", groupedText(step - next), " steps are not listed; --steps shows more\n");
        text += trace.gap == step ? "  … steps are left out of the record here\n" : "";
        const auto& [place, code] = lines.at(trace.lineOf(step));
        std::string line = concat(
            trace.focus == step ? "▶ " : "  ", place,
            std::string(placeWidth - widthOf(place) + 2 + std::size_t(2) * trace.steps[step].depth, ' '),
            code);
        const std::string values =
            trace.skipped.contains(trace.lineOf(step)) ? "(not instrumented)" : stepText(trace, step);
        if (!values.empty())
            line +=
                concat(std::string(std::max(placeWidth + codeWidth + 4, widthOf(line)) - widthOf(line), ' '),
                       "  │ ", values);
        text += line + '\n';
        next = step + 1;
    }
    for (const std::string& note : trace.notes)
        text += concat("  Note: ", note, '\n');
    return text + (trace.answer.empty() ? "" : concat('\n', trace.answer, '\n'));
}

} // namespace ks
