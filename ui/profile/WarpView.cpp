#include "ui/profile/WarpView.h"

#include "engine/common/base/Text.h"
#include "model/QtText.h"
#include "ui/theme/Theme.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

namespace ks {

WarpView::WarpView()
{
    setAccessibleName(tr("Addresses of one warp"));
    setMinimumHeight(80);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

void WarpView::setPicture(WarpPicture picture)
{
    m_picture = std::move(picture);
    setAccessibleDescription(qt(m_picture.caption));
    update();
}

QRectF WarpView::cellAt(std::size_t column, std::size_t row) const
{
    const double top = fontMetrics().height() + 4;
    const QSizeF cell(std::min((width() - 24) / static_cast<double>(m_picture.columns.size()), 56.0),
                      std::min((height() - top - 8) / static_cast<double>(m_picture.rows), 24.0));
    return {QPointF(12 + cell.width() * static_cast<double>(column),
                    top + cell.height() * static_cast<double>(row)),
            cell};
}

void WarpView::paintEvent(QPaintEvent*)
{
    if (m_picture.cells.empty())
        return;
    const Colours& colours = theme().colours();
    QPainter painter(this);
    QFont small = font();
    small.setPointSizeF(0.75 * small.pointSizeF());
    painter.setFont(small);
    painter.setPen(colours.muted);
    double free = 0;
    for (std::size_t column = 0; column < m_picture.columns.size(); ++column) {
        const QRectF whole = cellAt(column, 0) | cellAt(column, m_picture.rows - 1);
        painter.fillRect(whole.adjusted(0, 0, -2, 0).toRect(), blend(colours.surface, colours.muted, 0.14));
        if (const QString label = qt(m_picture.columns[column]);
            whole.left() >= free && whole.left() + painter.fontMetrics().horizontalAdvance(label) < width()) {
            painter.drawText(QPointF(whole.left(), whole.top() - 4), label);
            free = whole.left() + painter.fontMetrics().horizontalAdvance(label) + (label.size() > 2 ? 8 : 2);
        }
    }
    painter.setPen(colours.onAccent);
    for (const WarpPicture::Cell& cell : m_picture.cells) {
        const QRectF box = cellAt(cell.column, cell.row).adjusted(0, 0, -2, -1);
        const QString label = QString::number(cell.lanes[0]) + (cell.lanes.size() > 1 ? "+" : "");
        painter.fillRect(box.toRect(), colours.accent);
        if (box.height() >= painter.fontMetrics().ascent() &&
            box.width() >= painter.fontMetrics().horizontalAdvance(label))
            painter.drawText(box, Qt::AlignCenter | Qt::TextDontClip, label);
    }
}

bool WarpView::event(QEvent* event)
{
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const auto cell = std::ranges::find_if(m_picture.cells, [&](const WarpPicture::Cell& one) {
        return cellAt(one.column, one.row).contains(help->pos());
    });
    QToolTip::showText(
        help->globalPos(),
        cell == m_picture.cells.end()
            ? QString()
            : tr("%1: lane %2").arg(qt(m_picture.columns[cell->column]), qt(join(cell->lanes, ", "))),
        this);
    return true;
}

} // namespace ks
