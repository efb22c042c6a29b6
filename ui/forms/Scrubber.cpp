#include "ui/forms/Scrubber.h"

#include "ui/theme/Theme.h"

#include <QMouseEvent>
#include <QPainter>

namespace ks {

Scrubber::Scrubber(const QString& name)
{
    setAccessibleName(tr("Drag %1").arg(name));
    setToolTip(
        tr("Drag to change the value; with Live on, the result follows. In the field, ↑ and ↓ do the same."));
    setCursor(Qt::SizeHorCursor);
    setFixedSize(112, 22);
}

void Scrubber::setShare(std::optional<double> share)
{
    m_share = share;
    update();
}

void Scrubber::paintEvent(QPaintEvent*)
{
    const Colours& colours = theme().colours();
    const int middle = width() / 2;
    QPainter painter(this);
    if (m_share) {
        const double y = height() / 2.0, x = 6 + 100 * std::clamp(*m_share, 0.0, 1.0);
        painter.setRenderHint(QPainter::Antialiasing);
        for (const auto& [colour, end] : {std::pair(colours.border, 106.0), {colours.accent, x}}) {
            painter.setPen(QPen(colour, 3, Qt::SolidLine, Qt::RoundCap));
            painter.drawLine(QLineF(6, y, end, y));
        }
        painter.setPen(Qt::NoPen);
        painter.setBrush(colours.accent);
        painter.drawEllipse(QPointF(x, y), m_dragging ? 6 : 5, m_dragging ? 6 : 5);
        return;
    }
    for (int x = 0; x < width(); ++x) {
        const int mark = x - middle - m_offset;
        const int reach = mark % 28 == 0 ? 5 : 3;
        if (mark % 7 == 0)
            painter.fillRect(x, height() / 2 - reach, 1, 2 * reach,
                             blend(colours.muted, colours.surface, 0.9 * std::abs(x - middle) / middle));
    }
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(colours.accent, m_dragging ? 4 : 3, Qt::SolidLine, Qt::RoundCap));
    painter.drawLine(QLineF(middle + 0.5, 4, middle + 0.5, height() - 4));
}

void Scrubber::mousePressEvent(QMouseEvent* event)
{
    if (event->button() != Qt::LeftButton)
        return;
    m_origin = event->pos().x();
    m_dragging = true;
    emit began();
}

void Scrubber::mouseMoveEvent(QMouseEvent* event)
{
    if (!m_dragging)
        return;
    m_offset = event->pos().x() - m_origin;
    update();
    emit moved(m_offset);
}

void Scrubber::mouseReleaseEvent(QMouseEvent*)
{
    m_offset = 0;
    update();
    if (std::exchange(m_dragging, false))
        emit ended();
}

} // namespace ks
