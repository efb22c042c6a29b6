#include "ui/bench/BenchDetail.h"

#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "model/QtText.h"
#include "ui/charts/Chart.h"
#include "ui/theme/Parts.h"

#include <QBoxLayout>
#include <QDateTime>
#include <QPushButton>

namespace ks {
namespace {

constexpr int longestLegend = 130; // pixels; the list's own legend has the whole names

QString standingOf(const BenchResult& result, const BenchColumn& column)
{
    QStringList lines;
    if (const std::string theoreticalPeak = theoreticalPeakText(result, column.device);
        !theoreticalPeak.empty())
        lines << BenchDetail::tr("theoretical peak %1").arg(qt(theoreticalPeak));
    if (const std::string remark = remarkText(result, column.results); !remark.empty())
        lines << qt(remark).replace(", ", "\n");
    return lines.join('\n');
}

QString methodOf(const BenchResult& result)
{
    const Benchmark& benchmark = *result.benchmark;
    QStringList lines = {
        BenchDetail::tr("Median of %1 samples; 95% interval %2 to %3.")
            .arg(result.samples)
            .arg(qt(figureText(benchmark, result.low)), qt(figureText(benchmark, result.high))),
        BenchDetail::tr("Timed by %1.").arg(qt(result.method))};
    if (result.clock > 0)
        lines << BenchDetail::tr("The card's clock right after it: %1 MHz.")
                     .arg(std::lround(result.clock / 1e6));
    if (!result.config.empty())
        lines << BenchDetail::tr("Best configuration: %1.").arg(qt(configText(result)));
    if (const QDateTime date = QDateTime::fromString(qt(result.date), Qt::ISODate); date.isValid())
        lines << BenchDetail::tr("Output verified, %1.").arg(date.toLocalTime().toString("yyyy-MM-dd hh:mm"));
    return lines.join('\n');
}

QString othersOf(const Benchmark& benchmark, const BenchResult* own, const std::vector<BenchColumn>& columns)
{
    QStringList lines;
    for (const BenchColumn& column : std::span(columns).subspan(1)) {
        const BenchResult* other = findResult(column.results, benchmark.name);
        if (other && other->ok())
            lines << qt(
                concat(column.title, ": ", figureText(benchmark, other->value),
                       own && own->ok() ? concat(" (", ratioText(other->value / own->value), ')') : ""));
    }
    return lines.join('\n');
}

} // namespace

BenchDetail::BenchDetail()
    : m_title(new Label({}, Tone::Text, Label::Size::Heading)),
      m_meaning(new Label({}, Tone::Muted)),
      m_figure(new Label({}, Tone::Text, Label::Size::Figure)),
      m_standing(new Label),
      m_others(new Label),
      m_method(new Label({}, Tone::Muted)),
      m_run(new QPushButton(icon(Icon::Run), tr("Run this one"))),
      m_open(new QPushButton(icon(Icon::Code), tr("Open in playground"))),
      m_chart(new Chart)
{
    for (Label* label : {m_title, m_meaning, m_standing, m_others, m_method}) {
        label->setWordWrap(true);
        label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    }
    m_figure->setObjectName("benchFigure");
    m_standing->setObjectName("benchStanding");
    m_others->setObjectName("benchOthers");
    m_run->setObjectName("benchRunOne");
    m_open->setObjectName("benchOpen");
    m_chart->setAccessibleName(tr("The benchmark's curve"));
    m_chart->setMinimumHeight(200);
    m_chart->setMaximumHeight(440);
    putOnSurface(this);
    QBoxLayout* column = newColumn(
        this,
        {m_title, m_meaning, m_figure, m_standing, m_others, m_method, newRow({m_run, m_open, nullptr}, 0)},
        16, 10);
    column->addWidget(m_chart, 100);
    column->addStretch(1);
    connect(m_run, &QPushButton::clicked, this, &BenchDetail::runRequested);
    connect(m_open, &QPushButton::clicked, this, &BenchDetail::openRequested);
}

void BenchDetail::present(const Benchmark& benchmark, const std::vector<BenchColumn>& columns)
{
    const BenchColumn& own = columns.front();
    const BenchResult* result = findResult(own.results, benchmark.name);
    const bool measured = result && result->ok();
    const std::string reason = result ? result->reason : whyUnsupported(benchmark, own.device);
    m_title->setText(qt(benchmark.title));
    m_meaning->setText(qt(benchmark.meaning) +
                       (benchmark.isTime() ? ' ' + tr("Less is better.") : QString()));
    m_figure->setTextOrHide(measured ? qt(figureText(benchmark, result->value)) : QString());
    m_standing->setTone(result && result->status == BenchResult::Status::Failed ? Tone::Bad : Tone::Text);
    m_standing->setTextOrHide(measured         ? standingOf(*result, own)
                              : reason.empty() ? tr("Not measured yet on this device.")
                                               : sentence(reason) + '.');
    m_others->setTextOrHide(othersOf(benchmark, result, columns));
    m_method->setTextOrHide(measured ? methodOf(*result) : QString());
    ChartData chart = curveChart(benchmark, columns);
    chart.title.clear();
    for (ChartSeries& series : chart.series)
        series.name = fontMetrics().elidedText(qt(series.name), Qt::ElideMiddle, longestLegend).toStdString();
    m_chart->setVisible(!chart.empty());
    m_chart->setData(std::move(chart));
}

void BenchDetail::setAbilities(bool canRun, bool hasExperiment, bool canOpen)
{
    m_run->setEnabled(canRun);
    m_open->setVisible(hasExperiment);
    m_open->setEnabled(canOpen);
}

} // namespace ks
