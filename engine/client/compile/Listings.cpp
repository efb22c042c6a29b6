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

/// PTX numbers files itself, and says what the numbers mean in `.file` lines anywhere in the text.
std::map<int, std::size_t> ptxFiles(const std::vector<std::string>& lines)
{
    std::map<int, std::size_t> files;
    for (const std::string& line : lines) {
        if (const auto file = fileNumberIn(line); file && trimmed(line).starts_with(".file"))
            files[leadingNumber(trimmed(trimmed(line).substr(5)))] = *file;
    }
    if (files.empty())
        files[1] = 0; // a lone file, under a name that the driver made up
    return files;
}

/// If the line is a mark: the file and the line that it names, or line 0 for a file that is not the user's.
std::optional<std::pair<std::size_t, int>> markedLine(std::string_view line,
                                                      const std::map<int, std::size_t>& files)
{
    if (line.starts_with(".loc") && line.size() > 4 && (line[4] == ' ' || line[4] == '\t')) {
        const std::vector<std::string> words = split(trimmed(line.substr(4)), ' ');
        const auto file = files.find(leadingNumber(words[0]));
        return words.size() > 1 && file != files.end() ? std::pair(file->second, leadingNumber(words[1]))
                                                       : std::pair<std::size_t, int>();
    }
    if (line.starts_with("//## File")) {
        const std::optional<std::size_t> file = fileNumberIn(line);
        const std::string mark = compiledName(file.value_or(0)) + "\", line ";
        const std::size_t at = line.find(mark);
        return std::pair(file.value_or(0),
                         at == std::string_view::npos ? 0 : leadingNumber(line.substr(at + mark.size())));
    }
    return std::nullopt;
}

} // namespace

Listing linkedListing(std::string name, std::string_view code, const SourceFiles& source)
{
    Listing listing{std::move(name), source.files};
    Listing::Line current;
    const std::vector<std::string> lines = split(code, '\n');
    const std::map<int, std::size_t> files = ptxFiles(lines);
    for (const std::string& line : lines) {
        const std::string_view content = trimmed(line);
        if (content.starts_with(".section") && contains(content, ".debug_str"))
            break;
        if (const auto mark = markedLine(content, files)) {
            if (mark->second > 0 && mark->first < source.files.size())
                current = {"", static_cast<int>(mark->first), mark->second};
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
