// Builds and takes apart strings, whatever the locale.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace ks {

/// The shortest text that reads back as the same double; "nan", "inf" and "-inf" for those.
std::string shortestText(double value);
std::string fixedText(double value, int decimals);

template <class Part>
void appendText(std::string& text, const Part& part)
{
    if constexpr (std::is_same_v<Part, char>)
        text += part;
    else if constexpr (std::is_floating_point_v<Part>)
        text += shortestText(part);
    else if constexpr (std::is_integral_v<Part>)
        text += std::to_string(part);
    else
        text += std::string_view(part);
}

template <class... Parts>
std::string concat(const Parts&... parts)
{
    std::string text;
    (appendText(text, parts), ...);
    return text;
}

template <class Range>
std::string join(const Range& parts, std::string_view separator)
{
    std::string text;
    std::string_view before;
    for (const auto& part : parts) {
        text += before;
        appendText(text, part);
        before = separator;
    }
    return text;
}

constexpr bool isDigit(char c)
{
    return c >= '0' && c <= '9';
}

constexpr bool isWordCharacter(char c)
{
    return isDigit(c) || c == '_' || c == '$' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

bool isIdentifier(std::string_view text);
/// Has nothing that a shell or a driver's option parser would take apart.
bool isPlainWord(std::string_view text);

std::string_view trimmed(std::string_view text);
std::string lowered(std::string_view text);
bool contains(std::string_view text, std::string_view part);
std::string replaced(std::string text, std::string_view from, std::string_view to);
std::vector<std::string> split(std::string_view text, char separator); ///< Keeps empty parts.
/// Splits at white space as a shell would, honouring quotes and backslashes, and expands nothing.
std::vector<std::string> splitWords(std::string_view text);

std::optional<std::int64_t> parseInteger(std::string_view text); ///< All of the text, in decimal.
std::optional<double> parseDouble(std::string_view text);

/// "; did you mean 'fill'?" if one of the names is near `word`, else nothing.
std::string didYouMean(std::string_view word, const std::vector<std::string>& names);
std::string counted(std::uint64_t count, std::string_view noun); ///< "1 device", "2 devices"

} // namespace ks
