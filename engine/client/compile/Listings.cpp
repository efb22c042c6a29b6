#include "engine/client/compile/Listings.h"

#include "engine/common/base/Text.h"
#include "engine/common/source/BuildLog.h"

#include <algorithm>

namespace ks {
namespace {

int leadingNumber(std::string_view text)
{
    return static_cast<int>(
        parseInteger(text.substr(0, std::min<std::size_t>(text.find_first_not_of("0123456789"), 9)))
            .value_or(0));
}

/// If the line is a mark: the line of the flat source that it names, or 0 for another file.
std::optional<int> markedLine(std::string_view line)
{
    if (line.starts_with(".loc") && line.size() > 4 && (line[4] == ' ' || line[4] == '\t')) {
        const std::vector<std::string> words = split(trimmed(line.substr(4)), ' ');
        return words.size() > 1 && words[0] == "1" ? leadingNumber(words[1]) : 0;
    }
    if (line.starts_with("//## File")) {
        const std::string mark = concat(cudaSourceName, "\", line ");
        const std::size_t at = line.find(mark);
        return at == std::string_view::npos ? 0 : leadingNumber(line.substr(at + mark.size()));
    }
    return std::nullopt;
}

} // namespace

Listing linkedListing(std::string name, std::string_view code, const FlatSource& source)
{
    Listing listing{std::move(name), source.files};
    Listing::Line current;
    for (const std::string& line : split(code, '\n')) {
        const std::string_view content = trimmed(line);
        if (content.starts_with(".section") && contains(content, ".debug_str"))
            break;
        if (const auto marked = markedLine(content)) {
            if (const Place place = source.placeOf(*marked); place.line > 0)
                current = {
                    "", static_cast<int>(std::ranges::find(source.files, place.file) - source.files.begin()),
                    place.line};
            continue;
        }
        if (line == "}" || content.starts_with("//----"))
            current = {};
        if (!content.starts_with(".file") &&
            !(content.empty() &&
              (listing.lines.empty() || current.line > 0 || listing.lines.back().text.empty())))
            listing.lines.push_back({content.empty() ? "" : line, current.file, current.line});
    }
    return listing;
}

} // namespace ks
