#include "ui/results/BufferTableView.h"

#include "ui/theme/Parts.h"
#include "ui/theme/Theme.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QHeaderView>
#include <QKeyEvent>
#include <QScrollBar>
#include <QStyledItemDelegate>
#include <QTableView>

namespace ks {
namespace {

class ValueDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

protected:
    void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override
    {
        QStyledItemDelegate::initStyleOption(option, index);
        option->font = theme().codeFont();
        if (!index.data(BufferTable::mismatchRole).toBool())
            return;
        option->backgroundBrush = blend(theme().colours().surface, theme().colours().bad, 0.12);
        option->palette.setColor(QPalette::Text, theme().colours().bad);
        option->palette.setColor(QPalette::HighlightedText, theme().colours().bad);
    }
};

} // namespace

BufferTableView::BufferTableView(BufferTable& model)
    : m_model(model), m_table(new QTableView), m_bar(new QScrollBar)
{
    m_table->setAccessibleName(tr("Buffer values"));
    m_table->setModel(&m_model);
    m_table->setItemDelegate(new ValueDelegate(this));
    m_table->setFrameShape(QFrame::NoFrame);
    m_table->setTabKeyNavigation(false);
    m_table->setCornerButtonEnabled(false);
    m_table->setWordWrap(false);
    m_table->setSelectionMode(QAbstractItemView::ContiguousSelection);
    m_table->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_table->verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    m_table->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 8);
    m_table->horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
    m_table->installEventFilter(this);
    m_table->viewport()->installEventFilter(this);
    m_bar->setAccessibleName(tr("Position in the buffer"));
    newColumn(this, {m_table, m_bar})->setDirection(QBoxLayout::LeftToRight);
    connect(m_bar, &QScrollBar::valueChanged, this,
            [this](int value) { scrollTo(value * static_cast<std::int64_t>(rowsPerStep())); });
    m_table->setContextMenuPolicy(Qt::CustomContextMenu);
    connect(m_table, &QWidget::customContextMenuRequested, this, [this](QPoint position) {
        if (const QModelIndex cell = m_table->currentIndex(); cell.isValid())
            emit menuWanted(m_model.first() + static_cast<std::uint64_t>(cell.row()),
                            static_cast<std::size_t>(cell.column()),
                            m_table->viewport()->mapToGlobal(position));
    });
    connect(&m_model, &BufferTable::mismatchFound, this, &BufferTableView::goTo);
}

void BufferTableView::setSource(const BufferSource& source)
{
    m_model.setSource(source);
    const int digit = QFontMetrics(theme().codeFont()).horizontalAdvance('0');
    const bool hasMismatches = source.buffer.verdict && source.buffer.verdict->mismatches > 0;
    const bool isWide = std::ranges::any_of(columnsOf(source.buffer.type),
                                            [](const Column& column) { return sizeOf(column.scalar) == 8; });
    m_table->horizontalHeader()->setMinimumSectionSize(digit * (isWide ? 21 : 13) * (hasMismatches ? 2 : 1));
    m_table->verticalHeader()->setFixedWidth(
        fontMetrics().horizontalAdvance(QString::number(m_model.count())) * 4 / 3 + 24);
    scrollTo(static_cast<std::int64_t>(m_model.first()));
}

void BufferTableView::scrollTo(std::int64_t first)
{
    m_model.setWindow(
        static_cast<std::uint64_t>(std::max<std::int64_t>(first, 0)),
        std::max(1, m_table->viewport()->height() / m_table->verticalHeader()->defaultSectionSize()));
    const QSignalBlocker blocker(m_bar);
    m_bar->setRange(0, static_cast<int>((m_model.count() - static_cast<std::uint64_t>(m_model.rowCount()) +
                                         rowsPerStep() - 1) /
                                        rowsPerStep()));
    m_bar->setPageStep(m_model.rowCount());
    m_bar->setValue(static_cast<int>(m_model.first() / rowsPerStep()));
}

void BufferTableView::goTo(std::uint64_t element, int column)
{
    element = std::min(element, m_model.count() - 1);
    if (element - m_model.first() >= static_cast<std::uint64_t>(m_model.rowCount()))
        scrollTo(static_cast<std::int64_t>(element) - m_model.rowCount() / 2);
    m_table->selectionModel()->setCurrentIndex(
        m_model.index(static_cast<int>(element - m_model.first()), column),
        QItemSelectionModel::ClearAndSelect);
}

void BufferTableView::goToMismatch(bool backwards)
{
    m_model.findMismatch(m_table->currentIndex(), backwards);
}

bool BufferTableView::moveCursor(int key)
{
    const int row = m_table->currentIndex().row(), rows = m_model.rowCount();
    const auto first = static_cast<std::int64_t>(m_model.first());
    if (key == Qt::Key_Home || key == Qt::Key_End)
        goTo(key == Qt::Key_Home ? 0 : m_model.count(), std::max(0, m_table->currentIndex().column()));
    else if (key == Qt::Key_PageUp || key == Qt::Key_PageDown)
        scrollTo(first + (key == Qt::Key_PageUp ? -rows : rows));
    else if ((key == Qt::Key_Up && row == 0) || (key == Qt::Key_Down && row == rows - 1))
        scrollTo(first + (key == Qt::Key_Up ? -1 : 1));
    else
        return false;
    return true;
}

void BufferTableView::copy() const
{
    const QItemSelectionRange range = m_table->selectionModel()->selection().value(0);
    QString text;
    for (int row = range.top(); range.isValid() && row <= range.bottom(); ++row) {
        for (int column = range.left(); column <= range.right(); ++column)
            text += m_model.index(row, column).data().toString() + (column == range.right() ? '\n' : '\t');
    }
    QApplication::clipboard()->setText(text);
}

bool BufferTableView::eventFilter(QObject* watched, QEvent* event)
{
    if (event->type() == QEvent::Resize && watched == m_table->viewport())
        QMetaObject::invokeMethod(
            this, [this] { scrollTo(static_cast<std::int64_t>(m_model.first())); }, Qt::QueuedConnection);
    if (event->type() == QEvent::Wheel && static_cast<QWheelEvent*>(event)->angleDelta().y() != 0)
        return m_bar->event(event);
    const auto* key = event->type() == QEvent::KeyPress ? static_cast<QKeyEvent*>(event) : nullptr;
    if (key && key->matches(QKeySequence::Copy))
        copy();
    return key && (key->matches(QKeySequence::Copy) || moveCursor(key->key()));
}

} // namespace ks
