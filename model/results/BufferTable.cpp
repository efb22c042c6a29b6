#include "model/results/BufferTable.h"

#include "engine/common/base/Units.h"
#include "model/QtText.h"

#include <cstring>

namespace ks {

BufferTable::BufferTable(Engine& engine) : m_reader(engine), m_finder(engine)
{
    connect(&m_reader, &BackgroundJob::failed, this, &BufferTable::failed);
}

int BufferTable::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : m_rows;
}
int BufferTable::columnCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_columns.size()) + showsBoth();
}

QString BufferTable::valueText(Scalar scalar, const std::byte* value) const
{
    if (!m_hexadecimal)
        return qt(scalarText(scalar, value));
    qulonglong bits = 0;
    std::memcpy(&bits, value, sizeOf(scalar));
    return QStringLiteral("0x%1").arg(bits, 2 * static_cast<int>(sizeOf(scalar)), 16, QChar('0'));
}

QVariant BufferTable::data(const QModelIndex& index, int role) const
{
    if (role == Qt::TextAlignmentRole)
        return static_cast<int>(Qt::AlignRight | Qt::AlignVCenter);
    const bool isBefore = showsBoth() && index.column() == 1;
    const BufferSlice& slice = isBefore ? m_before : m_slice;
    const std::uint64_t row = m_first + static_cast<std::uint64_t>(index.row()) - slice.first;
    if (!index.isValid() || row >= slice.values.size() / m_source.buffer.type.size)
        return {};
    const std::size_t k = isBefore ? 0 : static_cast<std::size_t>(index.column());
    const std::uint64_t at = row * m_source.buffer.type.size + m_columns[k].offset;
    const bool isWrong = slice.expected.size() == slice.values.size() &&
                         row * m_columns.size() + k < slice.mismatched.size() &&
                         slice.mismatched[row * m_columns.size() + k] != std::byte(0);
    if (role == mismatchRole)
        return isWrong;
    if (role != Qt::DisplayRole)
        return {};
    const QString text = valueText(m_columns[k].scalar, &slice.values[at]);
    return isWrong ? text + " ≠ " + valueText(m_columns[k].scalar, &slice.expected[at]) : text;
}

QVariant BufferTable::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (role == Qt::TextAlignmentRole)
        return static_cast<int>(Qt::AlignRight | Qt::AlignVCenter);
    if (role != Qt::DisplayRole)
        return {};
    if (orientation == Qt::Vertical)
        return qt(groupedText(m_first + static_cast<std::uint64_t>(section)));
    if (m_columns.size() != 1)
        return qt(m_columns.at(static_cast<std::size_t>(section)).name);
    return section == 1 || m_source.moment == Moment::Before ? tr("before") : tr("after");
}

void BufferTable::setSource(const BufferSource& source)
{
    const BufferResult& old = m_source.buffer;
    const bool isAlike = source.buffer.name == old.name && source.buffer.type.name == old.type.name &&
                         source.buffer.type.size == old.type.size && source.buffer.count == old.count &&
                         source.buffer.changed == old.changed && source.moment == m_source.moment;
    m_reader.stop();
    m_finder.stop();
    if (isAlike) {
        m_source = source; // the old values stay until the new ones come, so that nothing flickers
        return fetch();
    }
    beginResetModel();
    m_source = source;
    m_columns = columnsOf(source.buffer.type);
    m_slice = m_before = {};
    m_first = 0;
    m_rows = 0;
    endResetModel();
}

void BufferTable::setHexadecimal(bool hexadecimal)
{
    m_hexadecimal = hexadecimal;
    refresh();
}

void BufferTable::setWindow(std::uint64_t first, int rows)
{
    rows = static_cast<int>(std::min(static_cast<std::uint64_t>(rows), count()));
    first = std::min(first, count() - static_cast<std::uint64_t>(rows));
    if (first == m_first && rows == m_rows)
        return;
    m_first = first;
    if (rows != m_rows) {
        beginResetModel();
        m_rows = rows;
        endResetModel();
    }
    refresh();
    fetch();
}

void BufferTable::refresh()
{
    if (m_rows == 0 || m_columns.empty())
        return;
    emit headerDataChanged(Qt::Vertical, 0, m_rows - 1);
    emit dataChanged(index(0, 0), index(m_rows - 1, columnCount() - 1));
}

void BufferTable::fetch()
{
    if (!m_source.machine || m_rows == 0)
        return;
    const auto margin = static_cast<std::uint64_t>(m_rows);
    const ReadSlice request{m_source.address(), m_source.moment, m_first - std::min(m_first, margin),
                            3 * margin};
    const auto work = [this, request, machine = m_source.machine,
                       both = showsBoth()](const std::stop_token& stop) {
        BufferSlice before =
            both ? readSlice(*machine, {request.buffer, Moment::Before, request.first, request.count}, stop)
                 : BufferSlice();
        return [this, before = std::move(before), slice = readSlice(*machine, request, stop)] {
            m_slice = slice;
            m_before = before;
            refresh();
        };
    };
    m_reader.start(work, Engine::Running::Finish);
}

void BufferTable::findMismatch(const QModelIndex& from, bool backwards)
{
    if (!m_source.machine || m_columns.empty())
        return;
    const std::uint64_t columns = m_columns.size();
    FindMismatch request{m_source.address(), {}, backwards};
    if (from.isValid())
        request.from = (m_first + static_cast<std::uint64_t>(from.row())) * columns +
                       static_cast<std::uint64_t>(from.column()) % columns;
    m_finder.start([this, request, columns, machine = m_source.machine](const std::stop_token& stop) {
        return [this, columns, found = ks::findMismatch(*machine, request, stop)] {
            if (found)
                emit mismatchFound(*found / columns, static_cast<int>(*found % columns));
        };
    });
}

} // namespace ks
