#include "engine/client/experiment/TomlReader.h"

#include "engine/client/experiment/TomlOutline.h"
#include "engine/common/base/Text.h"
#include "engine/common/values/Scalar.h"

#include <toml++/toml.h>

#include <algorithm>

namespace ks {
namespace {

Place placeOf(const toml::source_region& region, const std::string& file, std::string key = {})
{
    return {file, static_cast<int>(region.begin.line), static_cast<int>(region.begin.column), std::move(key)};
}

Value convert(const toml::node& node, const std::string& file, const std::string& key)
{
    Value value{{}, placeOf(node.source(), file, key)};
    if (const toml::table* table = node.as_table()) {
        auto& settings = value.content.emplace<Value::Table>();
        for (const auto& [name, member] : *table)
            settings.push_back({std::string(name.str()),
                                convert(member, file, concat(key, key.empty() ? "" : ".", name.str()))});
        std::ranges::stable_sort(settings, {}, [](const Setting& setting) {
            return std::pair(setting.value.place.line, setting.value.place.column);
        });
    } else if (const toml::array* array = node.as_array()) {
        auto& items = value.content.emplace<Value::List>();
        for (const toml::node& item : *array)
            items.push_back(convert(item, file, concat(key, '.', items.size())));
    } else if (const auto* text = node.as_string()) {
        value.content = text->get();
    } else if (const auto* integer = node.as_integer()) {
        value.content = numberText(integer->get());
    } else if (const auto* real = node.as_floating_point()) {
        value.content = numberText(real->get());
    } else if (const auto* boolean = node.as_boolean()) {
        value.content = std::string(boolean->get() ? "true" : "false");
    } else {
        fail(Cause::Usage, "a date or a time has no meaning here; put an expression in quotes", value.place);
    }
    return value;
}

/// A hint for the most common mistakes behind toml++'s errors.
std::string adviceFor(std::string_view text, int lineNumber)
{
    const std::vector<std::string> lines = split(text, '\n');
    if (lineNumber < 1 || static_cast<std::size_t>(lineNumber) > lines.size())
        return {};
    const std::string& line = lines[static_cast<std::size_t>(lineNumber) - 1];
    const std::string code = line.substr(0, line.find('#'));
    if (contains(code, "“") || contains(code, "”"))
        return "; use straight quotes (\")";
    if (contains(code, "\u00a0"))
        return "; that is a no-break space, so type an ordinary one";
    if (contains(code, "\\"))
        return "; write a path with / in place of \\";
    const std::size_t equals = code.find('=');
    if (equals == std::string::npos || code.find_first_of("\"'[{") != std::string::npos)
        return {};
    const std::string value(trimmed(std::string_view(code).substr(equals + 1)));
    if (value.empty() || parseDouble(value))
        return {};
    if (const std::string pointed = replaced(value, ",", "."); parseDouble(pointed))
        return concat("; write a number with a point: ", pointed);
    return concat("; an expression or a name needs quotes: \"", value.substr(0, 60), '"');
}

} // namespace

Value readToml(std::string_view text, const std::string& file)
{
    outlineToml(text, file);
    try {
        return convert(toml::parse(text), file, "");
    } catch (const toml::parse_error& error) {
        const Place place = placeOf(error.source(), file);
        const std::string what =
            replaced(std::string(error.description()), "Error while parsing ", "not valid TOML, in this ");
        fail(Cause::Usage, what + adviceFor(text, place.line), place);
    }
}

} // namespace ks
