// An endless slider, dragged sideways to change a number.
#pragma once

#include <QWidget>

namespace ks {

class Scrubber : public QWidget {
    Q_OBJECT
public:
    explicit Scrubber(const QString& name);

signals:
    void began();
    /// Counted from where the drag began.
    void moved(int steps);
    void ended();

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;

private:
    int m_origin = 0, m_offset = 0;
    bool m_dragging = false;
};

} // namespace ks
