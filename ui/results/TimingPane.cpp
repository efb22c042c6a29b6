#include "ui/results/TimingPane.h"

#include "engine/client/report/RunCharts.h"
#include "ui/charts/Chart.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QScrollArea>

namespace ks {

QWidget* TimingPane::createContent()
{
    m_kind = newChoice(tr("Timing chart"), {tr("Run history"), tr("Samples"), tr("Distribution"),
                                            tr("Timeline"), tr("Roofline")});
    m_chart = new Chart;
    m_facts = newFactsLabel();
    putOnSurface(m_facts);
    auto* facts = new QScrollArea;
    facts->setAccessibleName(tr("How the time was measured"));
    facts->setFrameShape(QFrame::NoFrame);
    facts->setWidgetResizable(true);
    facts->setWidget(m_facts);
    facts->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Ignored);
    m_chart->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Ignored);
    connect(m_chart, &Chart::pointClicked, this, [this](int series, int point) {
        const double number = m_chart->data()
                                  .series[static_cast<std::size_t>(series)]
                                  .points[static_cast<std::size_t>(point)]
                                  .x;
        const std::vector<RecordPointer>& records = m_workspace.history.records();
        if (const auto found = std::ranges::find(records, static_cast<int>(number), &RunRecord::number);
            m_kind->currentIndex() == Runs && found != records.end())
            m_workspace.history.show(*found);
    });
    auto* content = new QWidget;
    QBoxLayout* column = newColumn(content, {newRow({m_kind, nullptr}), m_chart, newRule(), facts});
    column->setStretchFactor(m_chart, 5);
    column->setStretchFactor(facts, 3);
    return content;
}

QString TimingPane::advice() const
{
    return m_workspace.history.shown() ? QString()
                                       : tr("Run the kernel to time it. Every run stays in the chart, so "
                                            "that an edit can be compared with the last.");
}

void TimingPane::refresh()
{
    const RunRecord& record = *m_workspace.history.shown();
    const RunResult& result = *m_workspace.history.shownResult();
    const int kind = m_kind->currentIndex();
    showFacts(m_facts, timingFacts(result));
    const std::vector<LaunchSpec> launches =
        m_workspace.experiment.experiment().value_or(Experiment()).launches;
    const bool statesNoArithmetic =
        !launches.empty() &&
        std::ranges::all_of(launches, [](const LaunchSpec& launch) { return launch.flops.has_value(); });
    m_chart->setAdvice(
        kind == Roofline
            ? (statesNoArithmetic
                   ? tr("With 0 flops the kernel has no place on the roofline; only bandwidth limits it.")
                   : tr("Give the launch its bytes and flops, and it appears on the roofline."))
            : tr("Nothing has been timed yet."));
    ChartData chart = kind == Runs           ? m_workspace.history.chart()
                      : kind == Distribution ? distributionChart(result)
                      : kind == Timeline     ? timelineChart(result)
                      : kind == Roofline     ? rooflineChart(record.results)
                                             : ChartData();
    if (kind == Samples || (kind == Runs && chart.empty()))
        chart = samplesChart(record.kind == RunRecord::Kind::Comparison ? Results(record.results)
                                                                        : Results(&result, 1));
    if (kind == Samples && record.kind == RunRecord::Kind::Comparison && chart.series.size() == 2) {
        chart.series[0].name = tr("Baseline").toStdString();
        chart.series[1].name = tr("This text").toStdString();
    }
    m_chart->setData(std::move(chart));
}

} // namespace ks
