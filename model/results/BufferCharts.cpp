#include "model/results/BufferCharts.h"

#include <QCoreApplication>
#include <QStringList>
#include <cmath>

namespace ks {
namespace {

struct ChartWording {
    Q_DECLARE_TR_FUNCTIONS(BufferCharts)
};

} // namespace

QString summaryText(const BufferSummary& summary)
{
    const auto brief = [](double value) {
        return QString::number(value, 'g', value == std::floor(value) ? 10 : 4);
    };
    QStringList parts;
    if (summary.finite > 0)
        parts << ChartWording::tr("min %1   max %2   mean %3")
                     .arg(brief(summary.minimum), brief(summary.maximum), brief(summary.mean));
    if (summary.nans > 0)
        parts << ChartWording::tr("NaN %1").arg(summary.nans);
    if (summary.infinities > 0)
        parts << ChartWording::tr("infinite %1").arg(summary.infinities);
    return parts.join("   ");
}

ChartData valuesChart(const std::string& name, const BufferSummary& summary)
{
    const bool isExact = std::ranges::equal(summary.lows, summary.highs,
                                            [](double low, double high) { return !(low < high); });
    ChartSeries series{
        isExact ? name
                : ChartWording::tr("Least to greatest of each %L1").arg(summary.bucketSize).toStdString(),
        isExact ? ChartSeries::Style::Line : ChartSeries::Style::Band};
    for (std::size_t k = 0; k < summary.lows.size(); ++k)
        series.points.push_back({static_cast<double>(summary.first + k * summary.bucketSize),
                                 summary.lows[k] / 2 + summary.highs[k] / 2, summary.lows[k],
                                 summary.highs[k]});
    return {ChartWording::tr("Values of ").toStdString() + name,
            {ChartWording::tr("Index").toStdString(), ChartAxis::Unit::Count},
            {name},
            {series}};
}

ChartData histogramChart(const std::string& name, const BufferSummary& summary)
{
    ChartSeries series{name, ChartSeries::Style::Bars};
    for (std::size_t k = 0; k < summary.histogram.size(); ++k)
        series.points.push_back({summary.binStart + (static_cast<double>(k) + 0.5) * summary.binWidth,
                                 static_cast<double>(summary.histogram[k])});
    return {ChartWording::tr("Histogram of ").toStdString() + name,
            {name},
            {ChartWording::tr("Values").toStdString(), ChartAxis::Unit::Count, false, 0},
            {series}};
}

} // namespace ks
