#include "engine/common/base/Text.h"

#include "engine/common/base/Error.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <numeric>

namespace ks {
namespace {

constexpr std::string_view blanks = " \t\r\n\f\v";

/// Edits that turn one word into the other; swapping two neighbours counts as one.
std::size_t editDistance(std::string_view a, std::string_view b)
{
    std::vector<std::size_t> older(b.size() + 1), previous(b.size() + 1), row(b.size() + 1);
    std::iota(previous.begin(), previous.end(), 0);
    for (std::size_t i = 1; i <= a.size(); ++i) {
        row[0] = i;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (a[i - 1] != b[j - 1])});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = std::min(row[j], older[j - 2] + 1);
        }
        older.swap(previous);
        previous.swap(row);
    }
    return previous.back();
}

template <class Number>
std::optional<Number> parseAll(std::string_view text)
{
    if (text.starts_with('+') && !text.starts_with("+-"))
        text.remove_prefix(1);
    Number value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size())
        return std::nullopt;
    return value;
}

} // namespace

std::string shortestText(double value)
{
    if (std::isnan(value))
        return "nan";
    std::array<char, 32> text{};
    return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr};
}

std::string fixedText(double value, int decimals)
{
    std::array<char, 64> text{};
    const auto result =
        std::to_chars(text.data(), text.data() + text.size(), value, std::chars_format::fixed, decimals);
    return result.ec == std::errc() ? std::string(text.data(), result.ptr) : shortestText(value);
}

bool isIdentifier(std::string_view text)
{
    return !text.empty() && !isDigit(text[0]) && !contains(text, "$") &&
           std::ranges::all_of(text, isWordCharacter);
}

bool isPlainWord(std::string_view text)
{
    return std::ranges::all_of(
        text, [](char c) { return (isWordCharacter(c) && c != '$') || contains("=+,.-/", {&c, 1}); });
}

std::string_view trimmed(std::string_view text)
{
    const std::size_t first = text.find_first_not_of(blanks);
    return first == std::string_view::npos ? ""
                                           : text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string lowered(std::string_view text)
{
    std::string result(text);
    for (char& c : result) {
        if (c >= 'A' && c <= 'Z')
            c = static_cast<char>(c - 'A' + 'a');
    }
    return result;
}

bool contains(std::string_view text, std::string_view part)
{
    return text.find(part) != std::string_view::npos;
}

std::string replaced(std::string text, std::string_view from, std::string_view to)
{
    if (from.empty() || !contains(text, from))
        return text;
    std::string result;
    std::size_t done = 0;
    for (std::size_t at = 0; (at = text.find(from, done)) != std::string::npos; done = at + from.size())
        result.append(text, done, at - done).append(to);
    return result.append(text, done);
}

std::vector<std::string> split(std::string_view text, char separator)
{
    std::vector<std::string> parts;
    for (std::size_t at = 0; (at = text.find(separator)) != std::string_view::npos;
         text.remove_prefix(at + 1))
        parts.emplace_back(text.substr(0, at));
    parts.emplace_back(text);
    return parts;
}

std::vector<std::string> splitWords(std::string_view text)
{
    std::vector<std::string> words;
    bool inWord = false;
    char quote = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char c = text[at];
        if (!quote && blanks.find(c) != std::string_view::npos) {
            inWord = false;
            continue;
        }
        if (!inWord)
            words.emplace_back();
        inWord = true;
        if (c == quote)
            quote = 0;
        else if (!quote && (c == '"' || c == '\''))
            quote = c;
        else if (c == '\\' && quote != '\'' && at + 1 < text.size())
            words.back() += text[++at];
        else
            words.back() += c;
    }
    if (quote)
        fail(Cause::Usage, concat("a quote is not closed in: ", text));
    return words;
}

std::optional<std::int64_t> parseInteger(std::string_view text)
{
    return parseAll<std::int64_t>(text);
}
std::optional<double> parseDouble(std::string_view text)
{
    return parseAll<double>(text);
}

std::string didYouMean(std::string_view word, const std::vector<std::string>& names)
{
    if (word.size() > 100)
        return {};
    const std::string* nearest = nullptr;
    std::size_t least = word.size() < 3 ? 1 : word.size() < 6 ? 2 : 3;
    for (const std::string& name : names) {
        const std::size_t distance = editDistance(lowered(word), lowered(name));
        if (distance < least) {
            least = distance;
            nearest = &name;
        }
    }
    return nearest ? concat("; did you mean '", *nearest, "'?") : std::string();
}

std::string counted(std::uint64_t count, std::string_view noun)
{
    return concat(count, ' ', noun, count == 1 ? "" : noun.ends_with("ch") ? "es" : "s");
}

} // namespace ks
