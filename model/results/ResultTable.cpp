#include "model/results/ResultTable.h"

#include "engine/client/report/RunFigures.h"
#include "engine/common/timing/Statistics.h"
#include "model/QtText.h"

#include <cmath>

namespace ks {
namespace {

enum Heading { Configured, Status, Time, Rate, Headings };

} // namespace

int ResultTable::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() || !m_record ? 0 : static_cast<int>(m_record->results.size());
}
int ResultTable::columnCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : Headings;
}

QVariant ResultTable::data(const QModelIndex& index, int role) const
{
    if (!index.isValid())
        return {};
    const RunResult& result = m_record->results[static_cast<std::size_t>(index.row())];
    const Metric metric = metricOf(result, Metric::Arithmetic) > metricOf(result, Metric::Bandwidth)
                              ? Metric::Arithmetic
                              : Metric::Bandwidth;
    if (role == Qt::TextAlignmentRole)
        return headerData(index.column(), Qt::Horizontal, role);
    if (role == sortRole && index.column() != Status)
        return index.column() == Configured     ? index.row()
               : index.column() == Rate         ? metricOf(result, metric)
               : result.status == RunStatus::Ok ? result.time.median
                                                : HUGE_VAL;
    if (role != Qt::DisplayRole && role != sortRole)
        return {};
    switch (index.column()) {
    case Configured: return qt(labelOf(result, m_record->results));
    case Status: return result.best ? tr("★ Winner") : verdictText(result);
    case Time: return result.time.samples.empty() ? QString() : qt(describe(result.time));
    default: return qt(throughputText(result, metric)).section(' ', 0, 1);
    }
}

QVariant ResultTable::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (role == Qt::TextAlignmentRole)
        return static_cast<int>((section >= Time ? Qt::AlignRight : Qt::AlignLeft) | Qt::AlignVCenter);
    if (role != Qt::DisplayRole || orientation != Qt::Horizontal)
        return {};
    return QStringList{tr("Configuration"), tr("Status"), tr("Time"), tr("Throughput")}.value(section);
}

void ResultTable::setRecord(RecordPointer record)
{
    beginResetModel();
    m_record = std::move(record);
    endResetModel();
}

} // namespace ks
