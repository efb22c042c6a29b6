// A slider that is dragged sideways to change a number. It is endless unless the number has limits.
#pragma once

#include <QWidget>

#include <optional>

namespace ks {

class Scrubber : public QWidget {
    Q_OBJECT
public:
    explicit Scrubber(const QString& name);

    /// Where the number stands between its limits, if it has any. A step is then a hundredth of them.
    void setShare(std::optional<double> share);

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
    std::optional<double> m_share;
    bool m_dragging = false;
};

} // namespace ks
