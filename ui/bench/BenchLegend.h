// Says which colour of the bars is which device.
#pragma once

#include <QWidget>

namespace ks {

class BenchModel;

class BenchLegend : public QWidget {
    Q_OBJECT

public:
    explicit BenchLegend(const BenchModel& model);
    void follow();

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    /// Each entry's text and its place; the last is the theoretical peak, if any device has one.
    std::vector<std::pair<QString, QRect>> arranged() const;

    const BenchModel& m_model;
};

QColor theoreticalPeakColour();

} // namespace ks
