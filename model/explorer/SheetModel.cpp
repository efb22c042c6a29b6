#include "model/explorer/SheetModel.h"

#include "engine/client/report/SheetFormats.h"
#include "engine/common/base/Text.h"
#include "model/QtText.h"

#include <QSet>

#include <algorithm>

namespace ks {
namespace {

/// Below a list, one line for each item; in a comparison, with a mark for each subject that has it.
std::vector<Outline> itemOutlines(const SheetRow& row)
{
    std::vector<Outline> items;
    std::map<std::string, std::size_t> places;
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
        for (const std::string& item : row.cells[column].items) {
            const auto [place, isNew] = places.emplace(item, items.size());
            if (isNew) {
                items.push_back({qt(item), OutlineKind::Plain, {{}}});
                items.back().cells.resize(row.cells.size() + 1, {"–", {}, Emphasis::Muted});
            }
            items[place->second].cells[column + 1] = {qt(item), qt(item)};
        }
    }
    const bool isList =
        std::ranges::any_of(row.cells, [](const SheetCell& cell) { return cell.items.size() > 1; });
    return isList ? items : std::vector<Outline>();
}

QString cellText(const std::string& whole)
{
    constexpr qsizetype longest = 300;
    const QString text = qt(whole);
    return text.size() > longest ? text.left(longest) + "…" : text;
}

Outline rowOutline(const SheetRow& row)
{
    const QString label = row.derived ? SheetModel::tr("%1 (derived)").arg(qt(row.label)) : qt(row.label);
    Outline outline{qt(row.key),
                    OutlineKind::Plain,
                    {{label, qt(concat(row.key, '\n', row.meaning))}},
                    itemOutlines(row)};
    for (const SheetCell& cell : row.cells) {
        const bool failed = cell.value.is_null() && !cell.error.empty();
        const bool blank = cell.value.is_null() || cell.human == "unknown";
        outline.cells.push_back({cellText(cell.message),
                                 qt(std::string(trimmed(concat(cell.message, '\n', cell.raw)))),
                                 failed        ? Emphasis::Bad
                                 : row.differs ? Emphasis::Differs
                                 : blank       ? Emphasis::Muted
                                               : Emphasis::Normal});
    }
    if (row.cells.size() == 1) {
        const std::string constant = row.key == lowered(row.key) ? "" : row.key;
        for (const std::string& text : {row.cells[0].raw, row.meaning, constant})
            outline.cells.push_back({cellText(text), qt(text), Emphasis::Muted});
    }
    return outline;
}

} // namespace

void SheetModel::setSheet(Sheet sheet)
{
    m_whole = std::move(sheet);
    update();
}

void SheetModel::setFilter(const SheetFilter& filter)
{
    m_filter = filter;
    update();
}

int SheetModel::shownRows() const
{
    std::size_t count = 0;
    for (const SheetGroup& group : m_shown.groups)
        count += group.rows.size();
    return static_cast<int>(count);
}

QString SheetModel::copyText(const QModelIndexList& indexes, CopyFormat format) const
{
    QSet<QString> keys;
    for (const QModelIndex& index : indexes)
        keys.insert((index.parent().parent().isValid() ? index.parent() : index).data(KeyRole).toString());
    Sheet sheet = m_shown;
    for (SheetGroup& group : sheet.groups) {
        if (!keys.isEmpty() && !keys.contains(qt(group.title)))
            std::erase_if(group.rows, [&](const SheetRow& row) { return !keys.contains(qt(row.key)); });
    }
    std::erase_if(sheet.groups, [](const SheetGroup& group) { return group.rows.empty(); });
    if (format == CopyFormat::Json)
        return qt(jsonText(sheetJson(sheet)));
    return qt(format == CopyFormat::Markdown ? sheetMarkdown(sheet) : sheetText(sheet));
}

void SheetModel::update()
{
    m_shown = filtered(m_whole, m_filter);
    QStringList headings = {tr("Property")};
    if (isComparing()) {
        for (const std::string& column : m_shown.columns)
            headings << qt(column);
    } else {
        headings << tr("Value") << tr("Raw") << tr("Meaning") << tr("Constant");
    }
    std::vector<Outline> groups;
    for (const SheetGroup& group : m_shown.groups) {
        groups.push_back({qt(group.title), OutlineKind::Group, {{qt(group.title)}}});
        for (const SheetRow& row : group.rows)
            groups.back().children.push_back(rowOutline(row));
    }
    setOutline(headings, groups);
}

} // namespace ks
