// The results of one record, a row for each: those of a sweep, of several devices, or of a search.
#pragma once

#include "model/results/RunRecord.h"

#include <QAbstractTableModel>

namespace ks {

class ResultTable : public QAbstractTableModel {
    Q_OBJECT
public:
    static constexpr int sortRole = Qt::UserRole;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

    void setRecord(RecordPointer record);
    const RecordPointer& record() const { return m_record; }

private:
    RecordPointer m_record;
};

} // namespace ks
