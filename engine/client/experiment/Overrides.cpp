#include "engine/client/experiment/Overrides.h"

#include "engine/client/experiment/ExperimentFile.h"
#include "engine/client/experiment/TomlReader.h"
#include "engine/client/files/Files.h"
#include "engine/common/base/Text.h"

#include <algorithm>
#include <array>

namespace ks {
namespace {

void moveTo(Value& value, const Place& place)
{
    value.place = place;
    const auto inner = [&](const auto& key) {
        return Place{place.file, place.line, place.column, concat(place.key, '.', key)};
    };
    if (auto* items = std::get_if<Value::List>(&value.content)) {
        for (std::size_t k = 0; k < items->size(); ++k)
            moveTo((*items)[k], inner(k));
    } else if (auto* settings = std::get_if<Value::Table>(&value.content)) {
        for (Setting& setting : *settings)
            moveTo(setting.value, inner(setting.name));
    }
}

/// A file that the command line names is found from the current folder, not from the experiment's.
void anchorFiles(const std::string& name, Value& value)
{
    if (auto* settings = std::get_if<Value::Table>(&value.content)) {
        for (Setting& setting : *settings)
            anchorFiles(setting.name, setting.value);
    } else if ((name == "file" || name == "expect_file") && value.text()) {
        value.content = absolutePath(*value.text());
    }
}

void putArgument(Value::Table& args, const std::vector<std::string>& keys, Value value)
{
    Value::Table* table = &args;
    Place place{value.place.file, 0, 0, "args"};
    for (std::size_t depth = 0; depth + 1 < keys.size(); ++depth) {
        place.key += '.' + keys[depth];
        const Value* present = findSetting(*table, keys[depth]);
        if (!present || !present->table())
            putSetting(*table, keys[depth], {Value::Table(), place});
        table =
            &std::get<Value::Table>(std::ranges::find(*table, keys[depth], &Setting::name)->value.content);
    }
    if (keys.size() > 1)
        std::erase_if(*table,
                      [&](const Setting& setting) { return setting.name == conflictingKey(keys.back()); });
    if (keys.size() > 1 || value.table())
        anchorFiles(keys.back(), value);
    putSetting(*table, keys.back(), std::move(value));
}

} // namespace

Value parseValue(std::string_view text, const Place& place)
{
    text = trimmed(text);
    if (!text.starts_with('[') && !text.starts_with('{') && !text.starts_with('"'))
        return {std::string(text), place};
    try {
        Value value = readToml(concat("value = ", text), place.file).table()->front().value;
        moveTo(value, place);
        return value;
    } catch (const Failure& failure) {
        fail(Cause::Usage,
             concat(failure.error().message,
                    R"(; inside an array or a table, an expression needs quotes: [1, "n / 2"])"),
             place);
    }
}

void overrideArgument(Experiment& experiment, std::string_view keyEqualsValue)
{
    const std::size_t equals = std::min(keyEqualsValue.find('='), keyEqualsValue.size());
    const std::string key(trimmed(keyEqualsValue.substr(0, equals)));
    const std::string_view text = trimmed(keyEqualsValue.substr(std::min(equals + 1, keyEqualsValue.size())));
    const std::vector<std::string> keys = split(key, '.');
    if (text.empty() || std::ranges::count(keys, "") > 0 || keys.size() > 16)
        fail(Cause::Usage,
             concat("expected KEY=VALUE, such as n=4096 or x.count=n, not '", keyEqualsValue, "'"),
             {"--set"});

    const std::array<std::pair<std::string, Value::Table*>, 3> pinnable = {
        {{"sweep", &experiment.sweep}, {"tune", &experiment.tunables}, {"defines", &experiment.defines}}};
    for (const auto& [section, table] : pinnable) {
        if (findSetting(*table, key)) {
            const Value value = parseValue(text, {"--set", 0, 0, concat(section, '.', key)});
            putSetting(*table, key, section == "defines" && value.text() ? value : choicesOf(value));
            return;
        }
    }
    const Place place{"--set", 0, 0, "args." + key};
    takeAsStruct(experiment, keys[0]);
    const bool namesFile = key.ends_with(".file") || key.ends_with(".expect_file");
    putArgument(experiment.args, keys, namesFile ? Value{std::string(text), place} : parseValue(text, place));
}

std::string conflictingKey(std::string_view key)
{
    constexpr std::array<std::string_view, 6> pairs = {"file",  "fill",        "count",
                                                       "shape", "expect_file", "expect"};
    const auto index = static_cast<std::size_t>(std::ranges::find(pairs, key) - pairs.begin());
    return index < pairs.size() ? std::string(pairs[index ^ 1]) : std::string();
}

} // namespace ks
