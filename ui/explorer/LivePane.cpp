#include "ui/explorer/LivePane.h"

#include "model/QtText.h"
#include "ui/charts/Chart.h"
#include "ui/theme/Parts.h"

#include <QGridLayout>

namespace ks {

LivePane::LivePane(Engine& engine)
    : m_monitor(new CardMonitor(engine, this)), m_error(new Label({}, Tone::Bad))
{
    putOnSurface(this);
    m_error->setWordWrap(true);
    m_error->hide();
    auto* grid = new QGridLayout(this);
    grid->addWidget(m_error, 0, 0, 1, 6);
    // Two wide charts above three narrow ones.
    for (int k = 0; const ChartData& data : m_monitor->charts()) {
        auto* chart = new Chart;
        chart->setAccessibleName(qt(data.title));
        chart->setAdvice(tr("No reading yet"));
        grid->addWidget(chart, k < 2 ? 1 : 2, k < 2 ? 3 * k : 2 * (k - 2), 1, k < 2 ? 3 : 2);
        m_charts.push_back(chart);
        ++k;
    }
    grid->setRowStretch(1, 1);
    grid->setRowStretch(2, 1);
    connect(m_monitor, &CardMonitor::changed, this, &LivePane::redraw);
}

void LivePane::showEvent(QShowEvent*)
{
    m_monitor->setActive(true);
}

void LivePane::hideEvent(QHideEvent*)
{
    m_monitor->setActive(false);
}

void LivePane::redraw()
{
    std::vector<ChartData> charts = m_monitor->charts();
    for (std::size_t k = 0; k < charts.size(); ++k)
        m_charts[k]->setData(std::move(charts[k]));
    m_error->setTextOrHide(m_monitor->error());
}

} // namespace ks
