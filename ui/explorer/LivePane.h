// Live charts of one card. It is polled only while they can be seen.
#pragma once

#include "model/explorer/CardMonitor.h"

#include <QWidget>

namespace ks {

class Chart;
class Label;

class LivePane : public QWidget {
    Q_OBJECT

public:
    explicit LivePane(Engine& engine);

    CardMonitor& monitor() { return *m_monitor; }

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    void redraw();

    CardMonitor* m_monitor;
    Label* m_error;
    std::vector<Chart*> m_charts;
};

} // namespace ks
