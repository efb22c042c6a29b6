#include "engine/client/report/SheetFormats.h"

#include "engine/client/report/HtmlPage.h"
#include "engine/client/report/TextWidth.h"
#include "engine/common/base/Text.h"

#include <algorithm>

namespace ks {
namespace {

constexpr std::size_t labelWidth = 44, widestColumn = 44;
/// Longer lists get a line for each item, and fold in HTML.
constexpr std::size_t shortList = 8;

std::string columnText(const std::string& text, std::size_t width)
{
    return text + std::string(std::max(width, widthOf(text)) + 2 - widthOf(text), ' ');
}

std::string labelOf(const SheetRow& row)
{
    return row.derived ? row.label + " (derived)" : row.label;
}

bool isPlainList(const SheetCell& cell)
{
    return cell.raw.empty() && cell.items.size() > 1 && cell.human.size() > widestColumn;
}

std::vector<std::string> linesOf(const SheetCell& cell, bool alone)
{
    if (isPlainList(cell))
        return cell.items;
    if (!alone && cell.items.size() > 1 && cell.human.size() > widestColumn)
        return split(replaced(cell.human, ", ", "\n"), '\n');
    const bool showRaw = alone && cell.value.is_number_integer() &&
                         !replaced(cell.human + " ", ",", "").starts_with(cell.raw + " ") &&
                         !cell.raw.empty();
    return {showRaw ? concat(cell.message, " (", cell.raw, ')') : cell.message};
}

std::string textRow(const SheetRow& row, const std::vector<std::size_t>& widths)
{
    std::vector<std::vector<std::string>> cells;
    std::size_t height = 0;
    for (const SheetCell& cell : row.cells)
        height = std::max(height, cells.emplace_back(linesOf(cell, row.cells.size() == 1)).size());
    std::string text;
    for (std::size_t k = 0; k < height; ++k) {
        std::string line = "  " + columnText(k == 0 ? labelOf(row) : "", labelWidth);
        for (std::size_t column = 0; column < cells.size(); ++column)
            line += columnText(k < cells[column].size() ? cells[column][k] : "", widths[column]);
        if (k == 0 && cells.size() == 1 && row.key != row.label && !row.derived &&
            row.key != lowered(row.key))
            line += row.key;
        text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
    }
    return text;
}

std::string htmlCell(const SheetCell& cell)
{
    if (!cell.error.empty())
        return htmlText("td", cell.message, cell.value.is_null() ? "bad" : "");
    if (!isPlainList(cell))
        return htmlElement("td", escapeHtml(cell.message) +
                                     (cell.raw.empty() ? "" : " " + htmlText("code", cell.raw)));
    std::string list;
    for (const std::string& item : cell.items)
        list += htmlText("li", item) + ' ';
    list = htmlElement("ul", list);
    if (cell.items.size() > shortList)
        list = htmlElement("details", htmlText("summary", counted(cell.items.size(), "item")) + list);
    return htmlElement("td", list);
}

std::string htmlRow(const SheetRow& row)
{
    std::string html = concat("<th scope=\"row\">", escapeHtml(row.label),
                              row.derived ? htmlText("span", "derived", "tag") : "",
                              row.key == lowered(row.key) ? "" : " " + htmlText("code", row.key), "</th>");
    for (const SheetCell& cell : row.cells)
        html += htmlCell(cell);
    if (row.cells.size() == 1)
        return htmlElement("tr", html + htmlText("td", row.meaning, "muted")) + '\n';
    return htmlElement("tr", html, row.differs ? "differs" : "same") + '\n';
}

} // namespace

std::string sheetText(const Sheet& sheet)
{
    std::vector<std::size_t> widths;
    std::string text, heading = "  " + columnText("", labelWidth);
    for (const std::string& column : sheet.columns) {
        widths.push_back(sheet.columns.size() == 1 ? 28 : std::max(widestColumn, widthOf(column)));
        heading += columnText(column, widths.back());
    }
    if (sheet.columns.size() > 1)
        text = heading.substr(0, heading.find_last_not_of(' ') + 1) + '\n';
    for (const SheetGroup& group : sheet.groups) {
        text += group.title + '\n';
        for (const SheetRow& row : group.rows)
            text += textRow(row, widths);
    }
    return text;
}

std::string sheetMarkdown(const Sheet& sheet)
{
    std::string text = "| Property | Constant |", rule = "|---|---|";
    for (const std::string& column : sheet.columns) {
        text += concat(' ', sheet.columns.size() == 1 ? "Value" : escapeMarkdown(column), " |");
        rule += "---|";
    }
    text += concat('\n', rule, '\n');
    for (const SheetGroup& group : sheet.groups) {
        text += concat("| **", group.title, "** | |",
                       replaced(std::string(sheet.columns.size(), '|'), "|", " |"), '\n');
        for (const SheetRow& row : group.rows) {
            text += concat("| ", escapeMarkdown(labelOf(row)), " | ", escapeMarkdown(row.key), " |");
            for (const SheetCell& cell : row.cells)
                text += concat(' ', escapeMarkdown(join(linesOf(cell, true), ", ")), " |");
            text += '\n';
        }
    }
    return text;
}

Json sheetJson(const Sheet& sheet)
{
    Json single = Json::object(), rows = Json::array();
    for (const SheetGroup& group : sheet.groups) {
        for (const SheetRow& row : group.rows) {
            Json values = Json::array();
            for (const SheetCell& cell : row.cells)
                values.push_back(cell.value.is_null() && !cell.error.empty() ? Json{{"error", cell.error}}
                                                                             : cell.value);
            if (sheet.columns.size() == 1)
                (row.derived ? single["derived"] : single)[row.key] = values[0];
            else
                rows.push_back({{"key", row.key},
                                {"label", row.label},
                                {"derived", row.derived},
                                {"differs", row.differs},
                                {"values", values}});
        }
    }
    return sheet.columns.size() == 1 ? single : Json{{"columns", sheet.columns}, {"rows", rows}};
}

std::string sheetHtml(const Sheet& sheet)
{
    const bool alone = sheet.columns.size() == 1;
    const std::vector<std::string> columns =
        alone ? std::vector<std::string>{"Value", "Meaning"} : sheet.columns;
    std::string html = htmlText("th", "Property");
    for (const std::string& column : columns)
        html += htmlText("th", column);
    html = htmlElement("thead", htmlElement("tr", html));
    for (const SheetGroup& group : sheet.groups) {
        std::string body = concat(R"(<tr class="group"><th scope="rowgroup" colspan=")", columns.size() + 1,
                                  "\">", escapeHtml(group.title), "</th></tr>\n");
        for (const SheetRow& row : group.rows)
            body += htmlRow(row);
        html += htmlElement("tbody", body,
                            alone || std::ranges::any_of(group.rows, &SheetRow::differs) ? "" : "same");
    }
    return htmlElement("div", htmlElement("table", html, "sheet"), "scroll");
}

std::string escapeMarkdown(std::string_view text)
{
    const auto isWordly = [&](std::size_t at) {
        return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at]));
    };
    std::string escaped;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char c = text[at];
        if (c == '<' || c == '&') {
            escaped += c == '<' ? "&lt;" : "&amp;";
            continue;
        }
        // An underscore inside a word is no emphasis, and constants read better without backslashes.
        if (contains("\\`*[]|#~$>", {&c, 1}) ||
            (c == '_' && !(at > 0 && isWordly(at - 1) && isWordly(at + 1))))
            escaped += '\\';
        escaped += c == '\n' || c == '\r' ? ' ' : c;
    }
    return escaped;
}

} // namespace ks
