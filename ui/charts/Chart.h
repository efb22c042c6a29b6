// Draws ChartData in the theme's colours, with a legend, values on hover, zoom and export.
#pragma once

#include "engine/client/report/ChartData.h"

#include <QWidget>

class QCustomPlot;
class QMenu;

namespace ks {

/// The wheel or + and - zoom, a drag or the arrows pan, and a double click or 0 shows everything again.
class Chart : public QWidget {
    Q_OBJECT
public:
    explicit Chart(QWidget* parent = nullptr);

    /// Cheap while hidden. A zoom that the user has made is kept while the axes stay the same.
    void setData(ChartData data);
    const ChartData& data() const { return m_data; }
    /// Shown while there is no data.
    void setAdvice(const QString& advice);

    /// As .png, .svg, .pdf or .csv. Fails as writeFile() does.
    void exportTo(const QString& path);
    /// What hovering at that place in the widget tells; empty if no point is near.
    QString valuesAt(QPoint position) const;
    QPoint positionOf(double x, double y) const;
    ChartRange visibleRange() const; ///< Of the horizontal axis; endless until the user zooms.
    void resetZoom();

    QSize sizeHint() const override { return {400, 240}; }

signals:
    void pointClicked(int series, int point);
    /// The user has changed the visible range.
    void zoomed();

protected:
    void showEvent(QShowEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void createPlot();
    void redraw();
    bool handleKey(int key);
    void fillMenu(QMenu& menu);
    void askAndExport();
    std::pair<int, int> pointAt(QPoint position) const;

    ChartData m_data;
    QCustomPlot* m_plot = nullptr; ///< Made when there is first something to show.
    QPoint m_pressedAt;
    bool m_zoomed = false;
    bool m_outdated = false;
};

} // namespace ks
