#include "ui/trace/GroupView.h"

#include "engine/client/report/TraceReport.h"
#include "engine/common/buffers/HeatColour.h"
#include "ui/theme/Parts.h"
#include "ui/theme/Theme.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QTableWidget>
#include <QToolButton>

namespace ks {
namespace {

/// Its first scalar; NaN if the work-item has none.
double numberOf(const GroupValues& group, const std::optional<TraceValue>& value)
{
    const Type type = value ? group.holder.typeOf(*value) : Type();
    if (type.form > Type::Form::Struct)
        return NAN;
    const std::vector<Column> columns = columnsOf(type);
    return columns.empty() ? NAN
                           : loadDouble(columns[0].scalar, group.holder.bytesOf(*value) + columns[0].offset);
}

} // namespace

GroupView::GroupView(Debugger& debugger)
    : m_debugger(debugger),
      m_title(new Label),
      m_asPicture(newToolButton(Icon::Picture, tr("As a picture"))),
      m_table(new QTableWidget)
{
    m_title->setElided(true);
    m_title->setContentsMargins(6, 0, 0, 0);
    m_asPicture->setCheckable(true);
    m_table->setAccessibleName(tr("Values across the group"));
    m_table->setFrameShape(QFrame::NoFrame);
    m_table->setEditTriggers(QAbstractItemView::NoEditTriggers);
    m_table->setSelectionMode(QAbstractItemView::SingleSelection);
    m_table->setTabKeyNavigation(false);
    m_table->setWordWrap(false);
    QToolButton* close = newToolButton(Icon::Close, tr("Hide the group"));
    newColumn(this, {newRow({m_title, nullptr, m_asPicture, close}, 4), newRule(), m_table});
    connect(close, &QToolButton::clicked, this, &GroupView::closed);
    connect(m_asPicture, &QToolButton::toggled, this, &GroupView::refresh);
    connect(&debugger, &Debugger::groupChanged, this, &GroupView::refresh);
    connect(&theme(), &Theme::changed, this, &GroupView::refresh);
    connect(m_table, &QTableWidget::cellActivated, this, [this](int row, int column) {
        const auto index = static_cast<std::size_t>(row) * static_cast<std::size_t>(m_table->columnCount()) +
                           static_cast<std::size_t>(column);
        if (const GroupValues* group = m_debugger.group(); group && index < group->ids.size())
            m_debugger.ask(
                questionFor({group->ids[index], group->holder.item.launch, group->holder.item.iteration}));
    });
}

void GroupView::refresh()
{
    const GroupValues* group = m_debugger.group();
    if (!group)
        return;
    m_title->setText(group->error ? sentence(group->error->message)
                                  : tr("%1 across the group").arg(qt(group->name)));
    const bool isPicture = m_asPicture->isChecked();
    const std::vector<std::uint64_t>& shape = group->holder.groupShape;
    const int count = static_cast<int>(group->values.size());
    const int columns = shape.size() > 1 && shape[1] > 1 ? static_cast<int>(shape[0])
                                                         : std::clamp(count, 1, isPicture ? 32 : 8);
    double low = INFINITY, high = -INFINITY;
    for (const std::optional<TraceValue>& value : group->values) {
        if (const double number = numberOf(*group, value); std::isfinite(number))
            low = std::min(low, number), high = std::max(high, number);
    }
    m_table->clear();
    m_table->setColumnCount(columns);
    m_table->setRowCount((count + columns - 1) / columns);
    m_table->setShowGrid(!isPicture);
    for (int k = 0; k < count; ++k) {
        const std::optional<TraceValue>& value = group->values[static_cast<std::size_t>(k)];
        const ItemId& id = group->ids[static_cast<std::size_t>(k)];
        const QString text = value ? qt(valueText(group->holder, *value)) : QStringLiteral("–");
        const double number = numberOf(*group, value),
                     share = high > low ? (number - low) / (high - low) : 0.5;
        auto* item = new QTableWidgetItem(isPicture ? QString() : text);
        item->setTextAlignment(Qt::AlignRight | Qt::AlignVCenter);
        item->setToolTip(
            plainToolTip(tr("Work-item %1: %2. Double-click to trace it.")
                             .arg(qt(describe(id, shape.size())), value ? text : tr("it did not get here"))));
        if (value && !std::isfinite(number) && group->holder.typeOf(*value).form != Type::Form::Pointer)
            item->setBackground(blend(theme().colours().surface, theme().colours().bad, isPicture ? 1 : 0.3));
        else if (value && isPicture)
            item->setBackground(QColor(heatColour(share)));
        m_table->setItem(k / columns, k % columns, item);
        if (k < columns)
            m_table->setHorizontalHeaderItem(k, new QTableWidgetItem(shape.size() > 1
                                                                         ? QString::number(id[0])
                                                                         : QStringLiteral("+%1").arg(k)));
        if (k % columns == 0)
            m_table->setVerticalHeaderItem(
                k / columns, new QTableWidgetItem(QString::number(id[shape.size() > 1 && shape[1] > 1])));
        if (id == group->holder.item.id && !isPicture)
            m_table->setCurrentItem(item);
    }
    for (QHeaderView* header : {m_table->horizontalHeader(), m_table->verticalHeader()}) {
        header->setVisible(!isPicture);
        header->setMinimumSectionSize(1);
        header->setSectionResizeMode(isPicture ? QHeaderView::Stretch : QHeaderView::ResizeToContents);
    }
}

} // namespace ks
