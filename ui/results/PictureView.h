// Shows a buffer as a picture, with zoom, and tells the values under the pointer.
#pragma once

#include "model/results/BufferReader.h"

#include <QWidget>

namespace ks {

/// The wheel or + and - zoom, a drag or the arrows pan, and a double click or 0 fits the picture again.
class PictureView : public QWidget {
    Q_OBJECT
public:
    explicit PictureView(BufferReader& reader);

    /// The old picture stays until the new one comes. `origin` shows left of a line that can be dragged.
    void setSource(const BufferSource& source, const PictureQuery& query,
                   const std::optional<BufferSource>& origin = {});
    /// The left button then belongs to the kernel, and the others pan.
    void setInteractive(bool interactive) { m_interactive = interactive; }
    const QImage& image() const { return m_whole.image; }
    double scale() const;

signals:
    /// The picture of that run has reached the screen.
    void painted(std::uint64_t dataId);
    /// "x 3, y 7: 0.25"; empty off the picture.
    void pointedAt(const QString& values);
    void menuWanted(std::uint64_t element, std::size_t column, QPoint globalPosition);

    void mouseChanged(QPoint pixel, bool down);

protected:
    void contextMenuEvent(QContextMenuEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    struct Layer {
        std::shared_ptr<const BufferPicture> picture = std::make_shared<BufferPicture>();
        QImage image; ///< Of the picture's own pixels.
        std::uint64_t dataId = 0;
    };

    void take(BufferReader::Part part, const std::shared_ptr<const BufferPicture>& picture,
              std::uint64_t dataId);
    void fetchDetail();
    void look(double scale, QPointF centre);
    void zoomAt(QPointF position, double factor);
    void tellValues(QPointF position);
    void tellMouse(const QMouseEvent& event);
    void paintLayer(QPainter& painter, const Layer& layer) const;
    void paintMismatches(QPainter& painter) const;
    void paintWipe(QPainter& painter) const;
    bool isOnWipe(QPointF position) const;
    void paintScale(QPainter& painter) const;
    QSizeF fullSize() const;
    QPointF centre() const;
    QTransform toWidget() const;

    BufferReader& m_reader;
    BufferSource m_source;
    PictureQuery m_query;
    Layer m_whole, m_detail; ///< The whole is thinned out if it is large; the detail is what is in sight.
    double m_scale = 0;      ///< 0 fits the picture to the widget.
    QPointF m_centre, m_grabbed;
    Layer m_origin;
    double m_wipe = 0.5; ///< As a share of the widget's width.
    bool m_hasWipe = false, m_movesWipe = false, m_interactive = false;
};

} // namespace ks
