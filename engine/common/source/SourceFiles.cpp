#include "engine/common/source/SourceFiles.h"

#include "engine/common/base/Text.h"

namespace ks {
namespace {

constexpr std::string_view compiledPrefix = "kernelscope-file-";

} // namespace

Place SourceFiles::locate(Place place) const
{
    const std::optional<std::size_t> number = place.file.empty() ? 0 : fileNumberIn(place.file);
    if (number && *number < files.size())
        place.file = files[*number];
    return place;
}

std::string_view SourceFiles::lineAt(const Place& place) const
{
    const auto found = texts.find(place.file);
    std::string_view rest = found == texts.end() || place.line < 1 ? "" : std::string_view(found->second);
    for (int line = 1; line < place.line && !rest.empty(); ++line)
        rest.remove_prefix(std::min(rest.find('\n'), rest.size() - 1) + 1);
    return rest.substr(0, rest.find('\n'));
}

std::string compiledName(std::size_t file)
{
    return concat(compiledPrefix, file, ".h");
}

std::optional<std::size_t> fileNumberIn(std::string_view text)
{
    const std::size_t at = text.find(compiledPrefix);
    if (at == std::string_view::npos)
        return std::nullopt;
    text.remove_prefix(at + compiledPrefix.size());
    const auto number = parseInteger(text.substr(0, text.find('.')));
    return number >= 0 ? std::optional(static_cast<std::size_t>(*number)) : std::nullopt;
}

} // namespace ks
