// A sheet of properties as text, Markdown, JSON or an HTML table.
#pragma once

#include "engine/client/catalog/Sheet.h"

namespace ks {

std::string sheetText(const Sheet& sheet);
std::string sheetMarkdown(const Sheet& sheet);
/// One subject gives an object of its values by key; several give "columns" and "rows".
Json sheetJson(const Sheet& sheet);
std::string sheetHtml(const Sheet& sheet);

std::string escapeMarkdown(std::string_view text);

} // namespace ks
