#include "engine/client/report/RunCharts.h"

#include "engine/common/base/Text.h"
#include "engine/common/expression/Evaluator.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace ks {
namespace {

using Style = ChartSeries::Style;
using Unit = ChartAxis::Unit;

constexpr std::size_t maxLines = 7;

bool isTimed(const RunResult& result)
{
    return result.status == RunStatus::Ok && result.time.median > 0;
}
std::optional<double> numberOf(const std::string& text)
{
    try {
        return toDouble(evaluate({text}, {}));
    } catch (const Failure&) {
        return std::nullopt;
    }
}

/// Each once: rising if all are numbers, else as they came.
std::vector<std::string> valuesOf(Results results, const std::string& name)
{
    std::vector<std::string> values;
    std::set<std::string> seen;
    for (const RunResult& result : results) {
        if (seen.insert(settingOf(result, name)).second)
            values.push_back(settingOf(result, name));
    }
    if (std::ranges::all_of(values, [](const std::string& text) { return numberOf(text).has_value(); }))
        std::ranges::sort(values, {}, numberOf);
    return values;
}

std::size_t indexIn(const std::vector<std::string>& values, const std::string& value)
{
    return static_cast<std::size_t>(std::ranges::find(values, value) - values.begin());
}

ChartAxis axisOf(Metric metric, bool logarithmic)
{
    ChartAxis axis = metric == Metric::Time        ? ChartAxis{"Time", Unit::Nanoseconds}
                     : metric == Metric::Bandwidth ? ChartAxis{"Bandwidth", Unit::BytesPerSecond}
                                                   : ChartAxis{"Arithmetic", Unit::FlopsPerSecond};
    axis.logarithmic = logarithmic;
    return axis;
}

ChartPoint pointOf(const RunResult& result, double x, Metric metric)
{
    const Timing& time = result.time;
    const double y = metricOf(result, metric);
    if (metric == Metric::Time || time.low <= 0)
        return {x, y, time.low, time.high, describe(result.config)};
    return {x, y, y * time.median / time.high, y * time.median / time.low, describe(result.config)};
}

ChartSeries& seriesNamed(ChartData& chart, const std::string& name, Style style)
{
    const auto found = std::ranges::find(chart.series, name, &ChartSeries::name);
    return found != chart.series.end() ? *found : chart.series.emplace_back(ChartSeries{name, style});
}

std::string variantOf(const RunResult& result, const std::vector<std::string>& names)
{
    std::string text;
    for (const std::string& name : names)
        text += concat(name, '=', settingOf(result, name), ' ');
    return text;
}

} // namespace

ChartData samplesChart(Results results)
{
    ChartData chart{"Samples in the order taken", {"Sample", Unit::Count}, axisOf(Metric::Time, false)};
    for (const RunResult& result : results) {
        ChartSeries& series = chart.series.emplace_back(
            ChartSeries{results.size() == 1 ? "Sample" : labelOf(result, results), Style::Points});
        for (const double sample : result.time.samples)
            series.points.push_back({static_cast<double>(series.points.size() + 1), sample});
        chart.y.logarithmic =
            chart.y.logarithmic || std::ranges::any_of(result.time.samples, [&](double sample) {
                return sample > 5 * result.time.median;
            });
    }
    if (results.size() == 1 && results[0].time.samples.size() > 1)
        chart.series.push_back(
            {"Median",
             Style::Guide,
             {{1, results[0].time.median},
              {static_cast<double>(results[0].time.samples.size()), results[0].time.median}}});
    return chart;
}

ChartData distributionChart(const RunResult& result)
{
    ChartData chart{
        "Distribution of the samples", axisOf(Metric::Time, false), {"Samples", Unit::Count, false, 0}};
    const Timing& time = result.time;
    if (time.samples.empty())
        return chart;
    const double top =
        std::min(std::ranges::max(time.samples), time.median + std::max(6 * time.spread, 0.02 * time.median));
    const auto bins = static_cast<std::size_t>(std::clamp(2 * std::sqrt(time.samples.size()), 5.0, 40.0));
    const double width = std::max((top - time.minimum) / static_cast<double>(bins), 1e-3);
    ChartSeries& series = chart.series.emplace_back(ChartSeries{"Samples", Style::Bars});
    for (std::size_t bin = 0; bin < bins; ++bin)
        series.points.push_back({time.minimum + (static_cast<double>(bin) + 0.5) * width});
    for (const double sample : time.samples) {
        ++series
              .points[static_cast<std::size_t>(
                  std::clamp((sample - time.minimum) / width, 0.0, static_cast<double>(bins - 1)))]
              .y;
        if (sample > top)
            series.name = "Samples (the last bar holds all slower ones too)";
    }
    return chart;
}

ChartData timelineChart(const RunResult& result)
{
    ChartData chart{"One execution, from upload to download", {"Time", Unit::Nanoseconds, false, 0}};
    if (result.time.samples.empty())
        return chart;
    std::vector<std::pair<std::string, double>> steps = {{"Upload", result.overheads.upload}};
    for (const LaunchResult& launch : result.launches)
        steps.emplace_back(launch.kernel, launch.time.median);
    steps.emplace_back("Download", result.overheads.download);
    double now = 0;
    for (std::size_t k = 0; k < steps.size(); now += steps[k++].second) {
        chart.y.categories.insert(chart.y.categories.begin(), steps[k].first);
        seriesNamed(chart, k == 0 || k + 1 == steps.size() ? "Transfer" : "Kernel", Style::Spans)
            .points.push_back({now, static_cast<double>(steps.size() - 1 - k), now, now + steps[k].second});
    }
    return chart;
}

ChartData rooflineChart(Results results)
{
    ChartData chart{
        "Roofline", {"Arithmetic intensity (FLOP/B)", Unit::Plain, true}, axisOf(Metric::Arithmetic, true)};
    std::map<std::string, const RunResult*> roofs;
    double least = 0.1, most = 10;
    for (const RunResult& result : results) {
        const double intensity = metricOf(result, Metric::Arithmetic) / metricOf(result, Metric::Bandwidth);
        if (!isTimed(result) || !(intensity > 0) || !std::isfinite(intensity))
            continue;
        seriesNamed(chart, result.deviceName, Style::Points)
            .points.push_back(pointOf(result, intensity, Metric::Arithmetic));
        least = std::min(least, intensity / 2);
        most = std::max(most, intensity * 2);
        if (result.peakBytes > 0 && result.peakFlops > 0)
            roofs[result.deviceName] = &result;
    }
    for (ChartSeries& series : chart.series)
        std::ranges::sort(series.points, {}, &ChartPoint::x);
    for (const auto& [name, result] : roofs) {
        const double ridge = result->peakFlops / result->peakBytes;
        const double start = std::min(least, ridge / 4);
        chart.series.push_back({"Peak of " + name,
                                Style::Guide,
                                {{start, start * result->peakBytes},
                                 {ridge, result->peakFlops},
                                 {std::max(most, 4 * ridge), result->peakFlops}}});
    }
    if (roofs.empty())
        chart.title += " (the device's peaks are not known)";
    return chart;
}

ChartData scalingChart(Results results, const std::string& name, Metric metric)
{
    ChartData chart{"", {name, Unit::Count, true}, axisOf(metric, true)};
    chart.title = concat(chart.y.label, " against ", name);
    const std::vector<std::string> values = valuesOf(results, name);
    if (!std::ranges::all_of(values, [](const std::string& text) { return numberOf(text).value_or(0) >= 1; }))
        chart.x = {name, Unit::Plain, false, {}, {}, values};
    std::vector<std::string> others = variedNames(results);
    std::erase(others, name);
    std::set<std::string> variants;
    for (const RunResult& result : results)
        variants.insert(variantOf(result, others) + deviceOf(result));
    if (variants.size() > maxLines && !others.empty()) {
        chart.title += concat(", at the best ", join(others, ", "));
        others.clear();
    }
    for (const RunResult& result : results) {
        if (!isTimed(result) || metricOf(result, metric) <= 0)
            continue;
        const std::string value = settingOf(result, name);
        const ChartPoint point = pointOf(
            result,
            chart.x.categories.empty() ? *numberOf(value) : static_cast<double>(indexIn(values, value)),
            metric);
        auto& points = seriesNamed(chart,
                                   variantOf(result, others) +
                                       (others.empty() || spansDevices(results) ? deviceOf(result) : ""),
                                   Style::LinePoints)
                           .points;
        const auto at = std::ranges::lower_bound(points, point.x, {}, &ChartPoint::x);
        if (at == points.end() || at->x != point.x)
            points.insert(at, point);
        else if ((point.y < at->y) == (metric == Metric::Time))
            *at = point;
    }
    return chart;
}

ChartData heatChart(Results results, const std::string& xName, const std::string& yName)
{
    ChartData chart{concat("Least time by ", xName, " and ", yName), {xName}, {yName}};
    chart.x.categories = valuesOf(results, xName);
    chart.y.categories = valuesOf(results, yName);
    if (std::ranges::none_of(results, isTimed))
        return chart;
    chart.heat = {axisOf(Metric::Time, true),
                  std::vector<double>(chart.x.categories.size() * chart.y.categories.size(), std::nan(""))};
    for (const RunResult& result : results) {
        double& cell =
            chart.heat
                ->cells[indexIn(chart.y.categories, settingOf(result, yName)) * chart.x.categories.size() +
                        indexIn(chart.x.categories, settingOf(result, xName))];
        cell = isTimed(result) ? std::fmin(cell, result.time.median) : cell;
    }
    return chart;
}

ChartData rankingChart(Results results)
{
    ChartData chart{"Correct results, fastest first", {"Rank", Unit::Count}, axisOf(Metric::Time, true)};
    std::multimap<double, const RunResult*> byTime;
    for (const RunResult& result : results) {
        if (isTimed(result))
            byTime.emplace(result.time.median, &result);
    }
    double rank = 0;
    for (const auto& [time, result] : byTime)
        seriesNamed(chart, result->best ? "Winner" : result->deviceName, Style::Points)
            .points.push_back(pointOf(*result, ++rank, Metric::Time));
    return chart;
}

} // namespace ks
