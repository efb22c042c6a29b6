#include "engine/common/base/Json.h"

#include "engine/common/base/Error.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Version.h"

#include <algorithm>
#include <cmath>

namespace ks {
namespace {

/// Copying and printing JSON recurse, and an ordered object is searched for each new key; so depth and keys
/// are bounded before anything is built.
void refuseExcess(std::string_view text, const std::string& file)
{
    constexpr std::size_t maxDepth = 200, maxKeys = 10'000;
    std::vector<std::size_t> keys; // of each open object or array
    bool quoted = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char c = text[at];
        if (c == '"')
            quoted = !quoted;
        else if (quoted)
            at += c == '\\';
        else if (c == '[' || c == '{')
            keys.push_back(0);
        else if ((c == ']' || c == '}') && !keys.empty())
            keys.pop_back();
        else if (c == ':' && !keys.empty() && ++keys.back() > maxKeys)
            fail(Cause::Usage, concat("an object in the JSON has more than ", maxKeys, " keys"), {file});
        if (keys.size() > maxDepth)
            fail(Cause::Usage, concat("the JSON nests more than ", maxDepth, " deep"), {file});
    }
}

} // namespace

Json newDocument()
{
    return {{"format", formatVersion}, {"version", productVersion()}};
}

Json doubleToJson(double value)
{
    return std::isfinite(value) ? Json(value) : Json(shortestText(value));
}

double doubleFromJson(const Json& json)
{
    if (json.is_number())
        return json.get<double>();
    if (const auto value = json.is_string() ? parseDouble(json.get<std::string>()) : std::nullopt)
        return *value;
    fail(Cause::Usage, concat("expected a number but found ", json.type_name()));
}

std::string jsonText(const Json& json, int indent)
{
    return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json parseJson(std::string_view text, const std::string& file)
{
    refuseExcess(text, file);
    try {
        return Json::parse(text);
    } catch (const Json::parse_error& error) {
        const std::string_view before = text.substr(0, error.byte);
        const std::string_view message = error.what();
        const std::size_t reason = message.find(": ");
        fail(Cause::Usage, concat("not valid JSON", message.substr(std::min(reason, message.size()), 200)),
             {file, static_cast<int>(std::ranges::count(before, '\n')) + 1});
    } catch (const Json::exception&) {
        fail(Cause::Usage, "not valid JSON: a number is out of range", {file});
    }
}

} // namespace ks
