// A window onto a buffer's elements: only the rows in sight exist, so its length does not matter.
#pragma once

#include "engine/client/machines/Buffers.h"
#include "model/BackgroundJob.h"

#include <QAbstractTableModel>

namespace ks {

/// One buffer of a run whose worker still holds it.
struct BufferSource {
    std::shared_ptr<Machine> machine;
    std::uint64_t dataId = 0;
    BufferResult buffer;
    Moment moment = Moment::After;

    BufferAddress address() const { return {dataId, buffer.name}; }
};

class BufferTable : public QAbstractTableModel {
    Q_OBJECT
public:
    static constexpr int mismatchRole = Qt::UserRole;

    explicit BufferTable(Engine& engine);

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

    void setSource(const BufferSource& source);
    void setHexadecimal(bool hexadecimal);
    void setWindow(std::uint64_t first, int rows);
    std::uint64_t first() const { return m_first; }
    std::uint64_t count() const { return m_source.buffer.count; }
    /// From the value at that row and column; ends in mismatchFound() if there is one.
    void findMismatch(const QModelIndex& from, bool backwards);

signals:
    void mismatchFound(std::uint64_t element, int column);
    void failed(const ks::Error& error);

private:
    /// A buffer of scalars that the kernel changed has room to show what they were, too.
    bool showsBoth() const
    {
        return m_columns.size() == 1 && m_source.buffer.changed && m_source.moment == Moment::After;
    }
    QString valueText(Scalar scalar, const std::byte* value) const;
    void fetch();
    void refresh();

    BufferSource m_source;
    std::vector<Column> m_columns;
    std::uint64_t m_first = 0;
    int m_rows = 0;
    bool m_hexadecimal = false;
    BufferSlice m_slice, m_before;
    BackgroundJob m_reader, m_finder;
};

} // namespace ks
