// A value as an experiment states it: an expression, an array or a table, with its place in the file.
#pragma once

#include "engine/common/base/Error.h"

#include <variant>
#include <vector>

namespace ks {

struct Setting;

struct Value {
    using List = std::vector<Value>;
    using Table = std::vector<Setting>; ///< In the file's order.

    /// Numbers and booleans are held as their text too: "3", "2.0", "true".
    std::variant<std::string, List, Table> content;
    Place place;

    const std::string* text() const { return std::get_if<std::string>(&content); }
    const List* list() const { return std::get_if<List>(&content); }
    const Table* table() const { return std::get_if<Table>(&content); }
    KS_FIELDS(content, place)
};

/// For stored files, in the variant's order. Release 0.1.0 stored their positions.
constexpr std::string_view storedAlternatives(const decltype(Value::content)*)
{
    return "Text, List, Table";
}

struct Setting {
    std::string name;
    Value value;

    KS_FIELDS(name, value)
};

const Value* findSetting(const Value::Table& table, std::string_view name);
/// Replaces the value of that name where it stands, or appends it.
void putSetting(Value::Table& table, const std::string& name, Value value);

/// The value on one line, as TOML.
std::string tomlText(const Value& value);

} // namespace ks
