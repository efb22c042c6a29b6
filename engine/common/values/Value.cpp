#include "engine/common/values/Value.h"

#include "engine/common/base/Json.h"
#include "engine/common/base/Text.h"

#include <algorithm>

namespace ks {
namespace {

/// JSON's numbers, booleans and strings are all valid TOML.
std::string scalarToml(const std::string& text)
{
    const bool isNumber =
        parseInteger(text) || (parseDouble(text) && text.find_first_of(".eE") != std::string::npos);
    const bool bare = text == "true" || text == "false" || (isNumber && Json::accept(text));
    return bare ? text : replaced(jsonText(text), "\x7f", "\\u007f");
}

std::string keyToml(const std::string& key)
{
    const bool bare = !key.empty() && std::ranges::all_of(lowered(key), [](char c) {
        return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '_' || c == '-';
    });
    return bare ? key : jsonText(key);
}

} // namespace

const Value* findSetting(const Value::Table& table, std::string_view name)
{
    const auto found = std::ranges::find(table, name, &Setting::name);
    return found == table.end() ? nullptr : &found->value;
}

void putSetting(Value::Table& table, const std::string& name, Value value)
{
    const auto found = std::ranges::find(table, name, &Setting::name);
    if (found == table.end())
        table.push_back({name, std::move(value)});
    else
        found->value = std::move(value);
}

std::string tomlText(const Value& value)
{
    if (const std::string* text = value.text())
        return scalarToml(*text);
    std::vector<std::string> parts;
    if (const Value::List* list = value.list()) {
        for (const Value& item : *list)
            parts.push_back(tomlText(item));
        return concat('[', join(parts, ", "), ']');
    }
    for (const Setting& setting : *value.table())
        parts.push_back(concat(keyToml(setting.name), " = ", tomlText(setting.value)));
    return parts.empty() ? "{}" : concat("{ ", join(parts, ", "), " }");
}

} // namespace ks
