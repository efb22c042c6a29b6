// All that is known of one benchmark: its figure, how it was measured, and its curve.
#pragma once

#include "engine/client/report/BenchReport.h"

#include <QWidget>

class QPushButton;

namespace ks {

class Chart;
class Label;

class BenchDetail : public QWidget {
    Q_OBJECT

public:
    BenchDetail();

    /// The first column is the current device; there is at least one.
    void present(const Benchmark& benchmark, const std::vector<BenchColumn>& columns);
    void setAbilities(bool canRun, bool hasExperiment, bool canOpen);

signals:
    void runRequested();
    void openRequested();

private:
    Label* m_title;
    Label* m_meaning;
    Label* m_figure;
    Label* m_standing;
    Label* m_others;
    Label* m_method;
    QPushButton* m_run;
    QPushButton* m_open;
    Chart* m_chart;
};

} // namespace ks
