// The JSON type of every document and message, and the rules that all of them share.
#pragma once

#include <nlohmann/json.hpp>

#include <string>
#include <string_view>

namespace ks {

using Json = nlohmann::ordered_json;

/// An object that holds "format" and "version", as every document starts.
Json newDocument();

/// A number, or "nan", "inf" or "-inf"; and back.
Json doubleToJson(double value);
double doubleFromJson(const Json& json);

/// Bytes that are not UTF-8 become U+FFFD. A negative indent gives one line.
std::string jsonText(const Json& json, int indent = 2);

/// Fails with the line, naming `file`, if the text is not JSON or nests more than 200 deep.
Json parseJson(std::string_view text, const std::string& file);

} // namespace ks
