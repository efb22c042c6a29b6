#include "ui/results/PictureView.h"

#include "engine/common/buffers/HeatColour.h"
#include "ui/theme/Theme.h"

#include <QPainter>
#include <QWheelEvent>
#include <QtMath>

#include <cmath>

namespace ks {

PictureView::PictureView(BufferReader& reader) : m_reader(reader)
{
    setAccessibleName(tr("Picture of the buffer"));
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setAttribute(Qt::WA_OpaquePaintEvent);
    setCursor(Qt::CrossCursor);
    connect(&reader, &BufferReader::drawn, this, &PictureView::take);
    connect(&reader, &BufferReader::pixelRead, this, &PictureView::pointedAt);
}

void PictureView::setSource(const BufferSource& source, const PictureQuery& query,
                            const std::optional<BufferSource>& origin)
{
    m_source = source;
    m_query = query;
    m_reader.draw(BufferReader::Part::Whole, source, query);
    m_hasWipe = origin.has_value();
    if (origin) {
        const auto style =
            query.style == PictureQuery::Style::Errors ? PictureQuery::Style::Automatic : query.style;
        m_reader.draw(BufferReader::Part::Origin, *origin,
                      {origin->moment, style, query.column, query.width});
    }
}

void PictureView::take(BufferReader::Part part, const std::shared_ptr<const BufferPicture>& picture,
                       std::uint64_t dataId)
{
    const QImage image(reinterpret_cast<const uchar*>(picture->pixels.data()),
                       static_cast<int>(picture->width), static_cast<int>(picture->height),
                       QImage::Format_RGBA8888);
    const QSizeF before = fullSize();
    Layer& layer = part == BufferReader::Part::Whole    ? m_whole
                   : part == BufferReader::Part::Detail ? m_detail
                                                        : m_origin;
    layer = Layer{picture, image.convertedTo(QImage::Format_ARGB32_Premultiplied), dataId};
    m_scale = before == fullSize() ? m_scale : 0;
    if (part == BufferReader::Part::Whole) {
        m_detail = {};
        fetchDetail();
    }
    update();
}

void PictureView::fetchDetail()
{
    if (m_whole.picture->step == 1 || m_scale == 0)
        return m_reader.dropDetail();
    const QRectF sight = toWidget().inverted().mapRect(QRectF(rect()));
    const auto whole = [](double value) { return static_cast<std::uint64_t>(std::max(value, 0.0)); };
    m_reader.draw(BufferReader::Part::Detail, m_source,
                  {m_query.moment, m_query.style, m_query.column, m_query.width, whole(sight.left()),
                   whole(sight.top()), whole(sight.right() + 1), whole(sight.bottom() + 1)});
}

QSizeF PictureView::fullSize() const
{
    return {static_cast<double>(m_whole.picture->fullWidth),
            static_cast<double>(m_whole.picture->fullHeight)};
}
QPointF PictureView::centre() const
{
    return m_scale > 0 ? m_centre : QRectF({}, fullSize()).center();
}

double PictureView::scale() const
{
    return m_scale > 0 ? m_scale
                       : std::min(std::max(width() - 16, 1) / std::max(fullSize().width(), 1.0),
                                  std::max(height() - 16, 1) / std::max(fullSize().height(), 1.0));
}

QTransform PictureView::toWidget() const
{
    return QTransform()
        .translate(width() / 2.0, height() / 2.0)
        .scale(scale(), scale())
        .translate(-centre().x(), -centre().y());
}

void PictureView::look(double scale, QPointF centre)
{
    m_scale = scale;
    m_centre = {std::clamp(centre.x(), 0.0, fullSize().width()),
                std::clamp(centre.y(), 0.0, fullSize().height())};
    fetchDetail();
    update();
}

void PictureView::zoomAt(QPointF position, double factor)
{
    const double wanted = std::clamp(scale() * factor, 1e-4, 256.0);
    look(wanted, toWidget().inverted().map(position) - (position - QRectF(rect()).center()) / wanted);
}

void PictureView::paintEvent(QPaintEvent*)
{
    QPainter painter(this);
    painter.fillRect(rect(), theme().colours().stripe);
    paintLayer(painter, m_whole);
    paintLayer(painter, m_detail);
    paintMismatches(painter);
    if (m_hasWipe)
        paintWipe(painter);
    else if (!m_whole.image.isNull() && m_whole.picture->style == PictureQuery::Style::Heat)
        paintScale(painter);
    emit painted(m_whole.dataId);
}

void PictureView::paintLayer(QPainter& painter, const Layer& layer) const
{
    const BufferPicture& picture = *layer.picture;
    const auto step = static_cast<double>(picture.step);
    painter.setTransform(toWidget());
    painter.setRenderHint(QPainter::SmoothPixmapTransform, scale() * step < 1);
    painter.drawImage(QRectF(QPointF(static_cast<double>(picture.left), static_cast<double>(picture.top)),
                             QSizeF(layer.image.size()) * step),
                      layer.image);
    painter.resetTransform();
}

/// A few wrong pixels would not be seen otherwise.
void PictureView::paintMismatches(QPainter& painter) const
{
    const BufferResult& buffer = m_source.buffer;
    if (!buffer.verdict || buffer.verdict->mismatches > buffer.verdict->first.size() ||
        m_source.moment != Moment::After || m_whole.dataId != m_source.dataId || m_whole.image.isNull())
        return;
    const BufferPicture& picture = *m_whole.picture;
    const std::uint64_t valuesPerPixel =
        picture.elementsPerPixel * (buffer.type.form == Type::Form::Vector ? buffer.type.length : 1);
    const double radius = std::max(0.4 * scale(), 7.0);
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    for (const Mismatch& mismatch : buffer.verdict->first) {
        const std::uint64_t pixel = mismatch.index / valuesPerPixel, row = pixel / picture.fullWidth;
        const QPointF at = toWidget().map(
            QPointF(static_cast<double>(pixel % picture.fullWidth) + 0.5, static_cast<double>(row) + 0.5));
        for (const QPen& pen : {QPen(Qt::white, 4), QPen(theme().colours().bad, 2)}) {
            painter.setPen(pen);
            painter.drawEllipse(at, radius, radius);
        }
    }
    painter.restore();
}

void PictureView::paintWipe(QPainter& painter) const
{
    const Colours& colours = theme().colours();
    const int x = qRound(m_wipe * width());
    painter.setClipRect(0, 0, x, height());
    painter.fillRect(rect(), colours.stripe);
    paintLayer(painter, m_origin);
    painter.setClipping(false);
    painter.fillRect(x - 1, 0, 2, height(), colours.accent);
    painter.setRenderHint(QPainter::Antialiasing);
    const QString sides = tr("Before  ◂ ▸  After");
    QRect handle(0, 0, fontMetrics().horizontalAdvance(sides) + 20, fontMetrics().height() + 6);
    handle.moveCenter({x, height() - 24});
    painter.setPen(Qt::NoPen);
    painter.setBrush(colours.accent);
    painter.drawRoundedRect(handle, handle.height() / 2.0, handle.height() / 2.0);
    painter.setPen(colours.onAccent);
    painter.drawText(handle, Qt::AlignCenter, sides);
}

bool PictureView::isOnWipe(QPointF position) const
{
    return m_hasWipe && std::abs(position.x() - m_wipe * width()) < (position.y() > height() - 40 ? 60 : 10);
}

void PictureView::paintScale(QPainter& painter) const
{
    const QString low = QString::number(m_whole.picture->low, 'g', 4),
                  high = QString::number(m_whole.picture->high, 'g', 4);
    const int lowWidth = fontMetrics().horizontalAdvance(low), line = fontMetrics().height() + 6;
    const QRect plate(12, height() - line - 12, lowWidth + fontMetrics().horizontalAdvance(high) + 108, line);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(theme().colours().surface);
    painter.drawRoundedRect(plate, 4, 4);
    for (int x = 0; x < 80; ++x)
        painter.fillRect(plate.left() + lowWidth + 14 + x, plate.center().y() - 3, 1, 8,
                         QColor(heatColour(x / 79.0)));
    painter.setPen(theme().colours().text);
    painter.drawText(plate.adjusted(8, 0, -8, 0), Qt::AlignVCenter | Qt::AlignLeft, low);
    painter.drawText(plate.adjusted(8, 0, -8, 0), Qt::AlignVCenter | Qt::AlignRight, high);
}

void PictureView::contextMenuEvent(QContextMenuEvent* event)
{
    const QPointF at = toWidget().inverted().map(QPointF(event->pos()));
    if (!QRectF({}, fullSize()).contains(at))
        return;
    const auto pixel =
        static_cast<std::uint64_t>(std::floor(at.y()) * fullSize().width() + std::floor(at.x()));
    emit menuWanted(std::min(pixel * m_whole.picture->elementsPerPixel, m_source.buffer.count - 1),
                    static_cast<std::size_t>(std::max(m_query.column, 0)), event->globalPos());
}

void PictureView::tellValues(QPointF position)
{
    const QPointF at = toWidget().inverted().map(position);
    if (!m_source.machine || at.x() < 0 || at.y() < 0 || at.x() >= fullSize().width() ||
        at.y() >= fullSize().height())
        return leaveEvent(nullptr);
    m_reader.readPixel(m_source, *m_whole.picture, static_cast<std::uint64_t>(at.x()),
                       static_cast<std::uint64_t>(at.y()));
}

void PictureView::wheelEvent(QWheelEvent* event)
{
    zoomAt(event->position(), std::pow(1.002, event->angleDelta().y()));
}

void PictureView::tellMouse(const QMouseEvent& event)
{
    const QPointF at = toWidget().inverted().map(event.position());
    emit mouseChanged(QPoint(qFloor(at.x()), qFloor(at.y())),
                      event.buttons() == Qt::LeftButton && !m_movesWipe);
}

void PictureView::mousePressEvent(QMouseEvent* event)
{
    m_grabbed = event->position();
    m_movesWipe = isOnWipe(m_grabbed);
    tellMouse(*event);
}

void PictureView::mouseReleaseEvent(QMouseEvent* event)
{
    m_movesWipe = false;
    tellMouse(*event);
}

void PictureView::mouseDoubleClickEvent(QMouseEvent* event)
{
    m_interactive ? mousePressEvent(event) : look(0, {});
}

void PictureView::mouseMoveEvent(QMouseEvent* event)
{
    setCursor(m_movesWipe || isOnWipe(event->position()) ? Qt::SplitHCursor : Qt::CrossCursor);
    if (m_movesWipe) {
        m_wipe = std::clamp(event->position().x() / width(), 0.0, 1.0);
        update();
    } else if (event->buttons() != Qt::NoButton && !(m_interactive && event->buttons() == Qt::LeftButton)) {
        look(scale(), centre() - (event->position() - std::exchange(m_grabbed, event->position())) / scale());
    }
    tellMouse(*event);
    tellValues(event->position());
}

void PictureView::leaveEvent(QEvent*)
{
    m_reader.dropPixel();
    emit pointedAt({});
}

void PictureView::keyPressEvent(QKeyEvent* event)
{
    const int key = event->key();
    const QPointF pan((key == Qt::Key_Right) - (key == Qt::Key_Left),
                      (key == Qt::Key_Down) - (key == Qt::Key_Up));
    if (key == Qt::Key_0)
        look(0, {});
    else if (key == Qt::Key_Plus || key == Qt::Key_Equal || key == Qt::Key_Minus)
        zoomAt(QRectF(rect()).center(), key == Qt::Key_Minus ? 0.5 : 2);
    else if (!pan.isNull())
        look(scale(), centre() + pan * std::max(1.0, 32 / scale()));
    else
        return QWidget::keyPressEvent(event);
    tellValues(QRectF(rect()).center());
}

} // namespace ks
