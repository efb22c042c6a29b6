// How the shown run was timed, in figures and charts.
#pragma once

#include "ui/results/Pane.h"

namespace ks {

class Chart;

class TimingPane : public Pane {
    Q_OBJECT
public:
    explicit TimingPane(Workspace& workspace) : Pane(workspace, Icon::Chart) {}

private:
    enum Kind { Runs, Samples, Distribution, Timeline, Roofline };

    QWidget* createContent() override;
    QString advice() const override;
    void refresh() override;

    QComboBox* m_kind = nullptr;
    Chart* m_chart = nullptr;
    QLabel* m_facts = nullptr;
};

} // namespace ks
