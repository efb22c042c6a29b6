// Turns any struct that has KS_FIELDS into JSON and back. Members that the JSON lacks keep their defaults.
#pragma once

#include "engine/common/base/Bytes.h"
#include "engine/common/base/Json.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

namespace ks {
namespace codec {

template <class T, template <class...> class Template>
inline constexpr bool isA = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool isA<Template<Arguments...>, Template> = true;

/// Removes the first name from a comma-separated list and gives it.
std::string takeName(std::string_view& names);
Json encodeBytes(const Bytes& bytes, Bytes& payload);
Bytes decodeBytes(const Json& json, ByteSpan payload);
/// Of a name in such a list. A number, as the protocol and release 0.1.0 write it, is the position itself.
std::size_t positionOf(const Json& json, std::string_view names);
std::string nameAt(std::size_t position, std::string_view names);
/// Fails unless `holds`.
void expectShape(bool holds);

/// In place of a payload, for files: enums and alternatives go by name, and there can be no Bytes.
struct Stored {};

template <class Enum>
std::size_t ordinalOf(Enum value)
{
    if constexpr (requires { storedMembers(value); }) {
        const auto members = storedMembers(value).first;
        return static_cast<std::size_t>(std::ranges::find(members, value) - members.begin());
    } else {
        return static_cast<std::size_t>(value);
    }
}

/// Compilers print a value that is no member as a cast.
template <auto Value>
consteval bool isMember()
{
    return std::string_view(__PRETTY_FUNCTION__).find("= (") == std::string_view::npos;
}

} // namespace codec

/// Members of type Bytes are appended to `payload`, and the JSON says where they are.
template <class T, class Payload = codec::Stored>
Json encode(const T& value, Payload&& payload = {})
{
    using namespace codec;
    constexpr bool byName = std::is_same_v<std::decay_t<Payload>, Stored>;
    if constexpr (std::is_same_v<T, Bytes>) {
        return encodeBytes(value, payload);
    } else if constexpr (std::is_floating_point_v<T>) {
        return doubleToJson(value);
    } else if constexpr (std::is_enum_v<T> && byName) {
        static_assert(!isMember<static_cast<T>(storedMembers(T()).first.size())>(),
                      "KS_ENUM must list every member");
        return nameAt(ordinalOf(value), storedMembers(value).second);
    } else if constexpr (std::is_enum_v<T>) {
        return ordinalOf(value);
    } else if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string> ||
                         std::is_same_v<T, Json>) {
        return value;
    } else if constexpr (isA<T, std::optional>) {
        return value ? encode(*value, payload) : Json();
    } else if constexpr (isA<T, std::variant>) {
        Json pair(Json::value_t::array);
        if constexpr (byName)
            pair.push_back(nameAt(value.index(), storedAlternatives(&value)));
        else
            pair.push_back(value.index());
        pair.push_back(std::visit([&](const auto& held) { return encode(held, payload); }, value));
        return pair;
    } else if constexpr (isA<T, std::vector>) {
        Json items(Json::value_t::array);
        for (const auto& item : value)
            items.push_back(encode(item, payload));
        return items;
    } else {
        Json object(Json::value_t::object);
        if constexpr (isA<T, std::map>) {
            for (const auto& [key, item] : value)
                object[key] = encode(item, payload);
        } else if constexpr (!std::is_empty_v<T>) {
            std::string_view names = T::fieldNames;
            value.visitFields(
                [&](const auto&... field) { ((object[takeName(names)] = encode(field, payload)), ...); });
        }
        return object;
    }
}

template <class T>
void decode(const Json& json, ByteSpan payload, T& value);

namespace codec {

template <std::size_t Index = 0, class Variant>
void decodeAlternative(std::size_t index, const Json& json, ByteSpan payload, Variant& value)
{
    if constexpr (Index == std::variant_size_v<Variant>)
        expectShape(false);
    else if (index == Index)
        decode(json, payload, value.template emplace<Index>());
    else
        decodeAlternative<Index + 1>(index, json, payload, value);
}

template <class T>
void decodeField(const Json& object, const std::string& name, ByteSpan payload, T& field)
{
    if (const auto found = object.find(name); found != object.end())
        decode(*found, payload, field);
}

} // namespace codec

/// Fails if the JSON has another shape than T.
template <class T>
void decode(const Json& json, ByteSpan payload, T& value)
{
    using namespace codec;
    if constexpr (std::is_same_v<T, Bytes>) {
        value = decodeBytes(json, payload);
    } else if constexpr (std::is_same_v<T, Json>) {
        value = json;
    } else if constexpr (std::is_floating_point_v<T>) {
        value = static_cast<T>(doubleFromJson(json));
    } else if constexpr (std::is_same_v<T, bool>) {
        expectShape(json.is_boolean());
        value = json.get<bool>();
    } else if constexpr (requires { storedMembers(value); }) {
        const auto [members, names] = storedMembers(value);
        const std::size_t position = positionOf(json, names);
        expectShape(position < members.size());
        value = members[position];
    } else if constexpr (std::is_enum_v<T> || std::is_integral_v<T>) {
        expectShape(json.is_number_integer());
        value = static_cast<T>(json.get<std::int64_t>());
    } else if constexpr (std::is_same_v<T, std::string>) {
        expectShape(json.is_string());
        value = json.get_ref<const std::string&>();
    } else if constexpr (isA<T, std::optional>) {
        value.reset();
        if (!json.is_null())
            decode(json, payload, value.emplace());
    } else if constexpr (isA<T, std::variant>) {
        expectShape(json.is_array() && json.size() == 2);
        std::string_view names;
        if constexpr (requires { storedAlternatives(&value); })
            names = storedAlternatives(&value);
        decodeAlternative(positionOf(json[0], names), json[1], payload, value);
    } else if constexpr (isA<T, std::vector>) {
        expectShape(json.is_array());
        value.clear();
        for (const Json& item : json)
            decode(item, payload, value.emplace_back());
    } else if constexpr (isA<T, std::map>) {
        expectShape(json.is_object());
        for (auto item = json.begin(); item != json.end(); ++item)
            decode(item.value(), payload, value[item.key()]);
    } else if constexpr (!std::is_empty_v<T>) {
        expectShape(json.is_object());
        std::string_view names = T::fieldNames;
        value.visitFields([&](auto&... field) { (decodeField(json, takeName(names), payload, field), ...); });
    }
}

} // namespace ks
