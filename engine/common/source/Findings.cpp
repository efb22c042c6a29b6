#include "engine/common/source/Findings.h"

#include "engine/common/base/Text.h"
#include "engine/common/source/BuildLog.h"
#include "engine/common/source/Tokens.h"

#include <algorithm>
#include <charconv>

namespace ks {
namespace {

struct Defect {
    std::string what;          ///< "out-of-bounds read"
    std::string where;         ///< "'x'" or "local memory"; may be empty.
    std::string detail;        ///< Of the first occurrence.
    std::vector<Place> places; ///< A race has two.
    int column = 0;
    std::uint64_t times = 1;
};

/// The text between the first `before` and the next `after`; empty if there is none.
std::string_view between(std::string_view text, std::string_view before, std::string_view after)
{
    const std::size_t at = text.find(before);
    text.remove_prefix(at == std::string_view::npos ? text.size() : at + before.size());
    return text.substr(0, text.find(after));
}

std::uint64_t numberAfter(std::string_view text, std::string_view before, int base = 10)
{
    const std::string_view digits = between(text, before, "\n");
    std::uint64_t value = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
    return value;
}

/// Oclgrind writes "At line 3 (column 5) of FILE:", and compute-sanitizer "in FILE:3".
std::vector<Place> placesIn(std::string_view block, const SourceFiles& source)
{
    std::vector<Place> places;
    for (const std::string& line : split(block, '\n')) {
        const std::optional<std::size_t> file = fileNumberIn(line);
        const std::uint64_t number = contains(line, "At line ") ? numberAfter(line, "At line ")
                                     : file                     ? numberAfter(line, compiledName(*file) + ':')
                                                                : 0;
        if (number > 0)
            places.push_back(
                source.locate({compiledName(file.value_or(0)), static_cast<int>(number % 1'000'000'000)}));
    }
    return places;
}

void locateInBuffer(Defect& defect, const CheckedBuffer& buffer, std::int64_t offset)
{
    const auto size = std::max<std::int64_t>(static_cast<std::int64_t>(buffer.elementSize), 1);
    defect.where = concat("'", buffer.name, "'");
    defect.detail =
        concat("index ", offset / size - (offset % size < 0), " of ", buffer.count, ", ", defect.detail);
}

std::optional<Defect> fromOclgrind(std::string_view block, const SourceFiles& source,
                                   const std::vector<CheckedBuffer>& buffers)
{
    const std::string title = lowered(block.substr(0, block.find('\n')));
    Defect defect{.places = placesIn(block, source),
                  .column = static_cast<int>(numberAfter(block, "(column ") % 100'000)};
    if (title.starts_with("oclgrind:") || (defect.places.empty() && !contains(block, "Kernel:")))
        return std::nullopt;
    defect.what = title.starts_with("invalid read of") || title.starts_with("invalid write of")
                      ? concat("out-of-bounds ", between(title, " ", " "))
                  : contains(title, "divergence")            ? "barrier divergence"
                  : title.starts_with("uninitialized value") ? "uninitialised value stored"
                  : title.starts_with("index (")
                      ? "out-of-bounds index of an array"
                      : replaced(title.substr(0, std::min(title.find(" at "), title.find(" 0x"))),
                                 "nitialized", "nitialised");
    const std::string_view item = between(block, "Global", " ");
    defect.detail = item.empty() ? concat("group ", trimmed(between(block, "Work-group:", "\n")))
                                 : concat("work-item ", item);
    if (contains(title, "local memory") || contains(title, "private memory"))
        defect.where = contains(title, "local") ? "local memory" : "private memory";
    // An address is a buffer's number in 16 bits and an offset in 48; a negative offset borrows from the
    // number.
    const std::uint64_t address = numberAfter(title, "address 0x", 16),
                        number = (address + (1ULL << 47)) >> 48;
    if (defect.where.empty() && number >= 1 && number <= buffers.size())
        locateInBuffer(defect, buffers[number - 1], static_cast<std::int64_t>(address - (number << 48)));
    return defect;
}

std::optional<Defect> fromSanitizer(std::string_view block, const SourceFiles& source,
                                    const std::vector<CheckedBuffer>& buffers)
{
    const std::string_view title = block.substr(0, block.find('\n'));
    Defect defect{.places = placesIn(block, source)};
    if (title.starts_with("Invalid"))
        defect.what = concat(contains(block, "misaligned") ? "misaligned " : "out-of-bounds ",
                             contains(title, "read") ? "read" : "write");
    else if (contains(title, "Race reported"))
        defect.what = "data race";
    else if (title.starts_with("Barrier error"))
        defect.what = "barrier divergence";
    else if (title.starts_with("Uninitialized"))
        defect.what = "uninitialised read";
    else
        return std::nullopt;
    if (contains(block, "by thread "))
        defect.detail = concat("thread ", between(block, "by thread ", "\n"));
    if (contains(title, "__shared__") || contains(title, "Race"))
        defect.where = "shared memory";

    // It tells the nearest allocation's size, and the source line tells buffers of one size apart.
    const std::uint64_t bytes =
        parseInteger(
            replaced(std::string(between(between(block, "nearest allocation", "\n"), "of size ", " ")), ",",
                     ""))
            .value_or(0);
    const std::string_view code = defect.places.empty() ? "" : source.lineAt(defect.places[0]);
    const std::string_view side =
        contains(title, "read") ? code.substr(code.find('=') + 1) : code.substr(0, code.find('='));
    std::vector<const CheckedBuffer*> candidates;
    for (const CheckedBuffer& buffer : buffers) {
        if (buffer.count * buffer.elementSize == bytes)
            candidates.push_back(&buffer);
    }
    if (candidates.size() > 1)
        std::erase_if(candidates, [&](const CheckedBuffer* buffer) { return !mentions(side, buffer->name); });
    const std::uint64_t address = numberAfter(block,
                                              contains(block, "Access to 0x")   ? "Access to 0x"
                                              : contains(block, "Access at 0x") ? "Access at 0x"
                                                                                : "Address 0x",
                                              16);
    if (candidates.size() == 1)
        locateInBuffer(defect, *candidates[0],
                       static_cast<std::int64_t>(address - numberAfter(block, "allocation at 0x", 16)));
    return defect;
}

/// In either log, a report starts with a line that is not indented.
std::vector<std::string> blocksOf(std::string_view log)
{
    std::vector<std::string> blocks;
    for (const std::string& line : split(replaced(std::string(log), "========= ", ""), '\n')) {
        if (!line.empty() && line[0] != ' ' && line[0] != '\t')
            blocks.emplace_back();
        if (!blocks.empty())
            blocks.back() += line + '\n';
    }
    return blocks;
}

} // namespace

std::vector<Diagnostic> readFindings(std::string_view log, const SourceFiles& source,
                                     const std::vector<CheckedBuffer>& buffers)
{
    const bool sanitizer = log.starts_with("=========");

    std::vector<Defect> defects;
    for (const std::string& block : blocksOf(log)) {
        std::optional<Defect> defect =
            sanitizer ? fromSanitizer(block, source, buffers) : fromOclgrind(block, source, buffers);
        if (!defect)
            continue;
        defect->places.resize(std::clamp<std::size_t>(defect->places.size(), 1, 2), source.locate({}));
        std::ranges::sort(defect->places, std::greater(), &Place::line);
        const auto same = std::ranges::find_if(defects, [&](const Defect& other) {
            return other.what == defect->what && other.where == defect->where &&
                   other.places == defect->places;
        });
        if (same == defects.end())
            defects.push_back(std::move(*defect));
        else
            ++same->times;
    }
    // A checker's threads report in any order.
    std::ranges::stable_sort(defects, {}, [](const Defect& defect) { return defect.places[0].line; });
    std::vector<Diagnostic> diagnostics;
    for (const Defect& defect : defects) {
        const bool twoLines = defect.places.back() != defect.places[0];
        const std::string message = concat(
            defect.what, defect.where.empty() ? "" : " in ", defect.where,
            twoLines ? concat(", with line ", defect.places[1].line) : "", defect.detail.empty() ? "" : ": ",
            defect.detail, defect.times > 1 ? concat(", and ", defect.times - 1, " more") : "");
        diagnostics.push_back({Severity::Error,
                               {defect.places[0].file, defect.places[0].line, twoLines ? 0 : defect.column},
                               message});
    }
    return diagnostics;
}

} // namespace ks
