// The list of benchmarks, with each result as a bar beside theory and other devices.
#pragma once

#include "ui/explorer/OutlineView.h"

namespace ks {

class BenchModel;

class BenchView : public OutlineView {
    Q_OBJECT

public:
    explicit BenchView(BenchModel& model);
};

/// Says which colour is which device.
class BenchLegend : public QWidget {
    Q_OBJECT

public:
    explicit BenchLegend(const BenchModel& model);
    void follow();

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    /// Each entry's text and its place; the last is theory, if any device has one.
    std::vector<std::pair<QString, QRect>> arranged() const;

    const BenchModel& m_model;
};

} // namespace ks
