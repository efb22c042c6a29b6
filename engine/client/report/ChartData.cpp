#include "engine/client/report/ChartData.h"

#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace ks {
namespace {

using Style = ChartSeries::Style;
using Unit = ChartAxis::Unit;

class Extent {
public:
    explicit Extent(const ChartAxis& axis) : m_axis(axis) {}

    void include(double value)
    {
        if (std::abs(value) < 1e240 && (value > 0 || !m_axis.logarithmic)) {
            m_low = std::min(m_low, value);
            m_high = std::max(m_high, value);
        }
    }

    ChartRange range() const
    {
        if (!m_axis.categories.empty())
            return {-0.5, static_cast<double>(m_axis.categories.size()) - 0.5};
        double low = m_low <= m_high ? m_low : 1;
        double high = m_low <= m_high ? m_high : 1;
        if (m_axis.logarithmic) {
            const double margin = std::max(std::pow(high / low, 0.05), 1.15);
            return {m_axis.from.value_or(low / margin), m_axis.to.value_or(high * margin)};
        }
        low = m_axis.from.value_or(low);
        high = std::max(high, low);
        const double margin = high > low ? (high - low) * 0.05 : high == 0 ? 1 : std::abs(high) * 0.1;
        return {m_axis.from.value_or(low - margin), m_axis.to.value_or(high + margin)};
    }

private:
    const ChartAxis& m_axis;
    double m_low = HUGE_VAL, m_high = -HUGE_VAL;
};

std::vector<double> linearTicks(ChartRange range, int wanted, double minStep)
{
    const double rough = (range.to - range.from) / wanted;
    const double decade = std::pow(10.0, std::floor(std::log10(rough)));
    const double step = std::max(minStep, decade * (rough > 7 * decade     ? 10
                                                    : rough > 3 * decade   ? 5
                                                    : rough > 1.4 * decade ? 2
                                                                           : 1));
    std::vector<double> ticks;
    const double first = std::ceil(range.from / step);
    for (int k = 0; k < 100 && (first + k) * step <= range.to; ++k)
        ticks.push_back((first + k) * step + 0.0);
    return ticks;
}

std::vector<double> logarithmicTicks(ChartRange range, int wanted, double base)
{
    const double low = std::log(range.from) / std::log(base);
    const double high = std::log(range.to) / std::log(base);
    const int stride = std::max(1, static_cast<int>(std::ceil((high - low) / (wanted + 1))));
    const bool between = base == 10 && (high - low) * 2 < wanted;
    std::vector<double> ticks;
    for (int power = static_cast<int>(std::floor(low / stride)) * stride; power <= high; power += stride) {
        for (const double factor : {1, 2, 5}) {
            const double tick = factor * std::pow(base, power);
            if ((factor == 1 || between) && tick >= range.from && tick <= range.to)
                ticks.push_back(tick);
        }
    }
    return ticks;
}

std::string withoutTrailingZeros(std::string text)
{
    if (contains(text, ".") && !contains(text, "e"))
        text.erase(text.find_last_not_of('0') + 1);
    if (text.ends_with('.'))
        text.pop_back();
    return text;
}

/// A spreadsheet must not take a name for a formula.
std::string csvText(const std::string& text)
{
    const bool formula = !text.empty() && contains("=+-@\t\r", text.substr(0, 1)) && !parseDouble(text);
    return concat('"', formula ? "'" : "", replaced(text, "\"", "\"\""), '"');
}

std::string csvHeading(const ChartAxis& axis)
{
    constexpr std::array units = {"", "", " (ns)", " (B)", " (B/s)", " (FLOP/s)", " (%)"};
    return csvText(axis.label + units.at(static_cast<std::size_t>(axis.unit)));
}

std::string csvValue(const ChartAxis& axis, double value)
{
    return axis.categories.empty() ? shortestText(value) : csvText(valueText(axis, value));
}

} // namespace

bool ChartData::empty() const
{
    return !heat && std::ranges::all_of(series, [](const ChartSeries& one) { return one.points.empty(); });
}

ChartRange horizontalRange(const ChartData& chart)
{
    Extent extent(chart.x);
    for (const ChartSeries& series : chart.series) {
        const double reach = series.style == Style::Bars ? barWidth(series) / 2 : 0;
        for (const ChartPoint& point : series.points) {
            extent.include(series.style == Style::Spans ? point.low : point.x - reach);
            extent.include(series.style == Style::Spans ? point.high : point.x + reach);
        }
    }
    return extent.range();
}

ChartRange verticalRange(const ChartData& chart)
{
    Extent extent(chart.y);
    for (const ChartSeries& series : chart.series) {
        for (const ChartPoint& point : series.points) {
            extent.include(point.y);
            if (point.low != point.high && series.style != Style::Spans) {
                extent.include(point.low);
                extent.include(point.high);
            }
        }
    }
    return extent.range();
}

ChartRange heatRange(const HeatMap& heat)
{
    ChartRange range{HUGE_VAL, -HUGE_VAL};
    for (const double cell : heat.cells)
        range = {std::fmin(range.from, cell), std::fmax(range.to, cell)};
    return range.from < range.to    ? range
           : range.from == range.to ? ChartRange{range.from, range.to * 1.01 + 1e-9}
                                    : ChartRange{1, 2};
}

double barWidth(const ChartSeries& series)
{
    double gap = series.points.size() < 2 ? 1 : HUGE_VAL;
    for (std::size_t k = 1; k < series.points.size(); ++k)
        gap = std::min(gap, series.points[k].x - series.points[k - 1].x);
    return 0.85 * gap;
}

std::vector<double> axisTicks(const ChartAxis& axis, ChartRange range, int wanted)
{
    wanted = std::max(wanted, 2);
    if (!(range.from < range.to) || !std::isfinite(range.to - range.from))
        return {};
    if (!axis.categories.empty())
        return linearTicks(range, 2 * wanted, 1);
    if (axis.logarithmic && range.from > 0 && range.to > 5 * range.from)
        return logarithmicTicks(range, wanted, axis.unit == Unit::Bytes || axis.unit == Unit::Count ? 2 : 10);
    return linearTicks(range, wanted, axis.unit == Unit::Count ? 1 : 0);
}

std::string valueText(const ChartAxis& axis, double value, double step)
{
    if (!axis.categories.empty()) {
        const double index = std::round(value);
        return index >= 0 && index < static_cast<double>(axis.categories.size())
                   ? axis.categories[static_cast<std::size_t>(index)]
                   : "";
    }
    const bool isWhole = value >= 0 && value < 1e15 && value == std::floor(value);
    if (isWhole && (axis.unit == Unit::Count || axis.unit == Unit::Bytes))
        return (axis.unit == Unit::Count ? groupedText : sizeText)(static_cast<std::uint64_t>(value));
    const double needed = step > 0 && value != 0 ? std::ceil(std::log10(std::abs(value) / step)) + 1 : 4;
    const int digits = std::isfinite(needed) ? static_cast<int>(std::clamp(needed, 3.0, 15.0)) : 3;

    std::vector<std::string> units = {axis.unit == Unit::Percent ? "%" : ""};
    if (axis.unit == Unit::Nanoseconds)
        units = {" ns", " µs", " ms", " s"};
    if (axis.unit == Unit::BytesPerSecond)
        units = {" B/s", " kB/s", " MB/s", " GB/s", " TB/s", " PB/s"};
    if (axis.unit == Unit::FlopsPerSecond)
        units = {" FLOP/s", " kFLOP/s", " MFLOP/s", " GFLOP/s", " TFLOP/s", " PFLOP/s"};
    std::size_t unit = 0;
    for (; std::abs(value) >= 999.9999 && unit + 1 < units.size(); ++unit)
        value /= 1000;
    return value == 0 ? "0" : withoutTrailingZeros(significantText(value, digits)) + units[unit];
}

std::uint32_t seriesColour(std::size_t index, bool dark)
{
    // Okabe and Ito's hues, with the lightness that each background needs.
    constexpr std::array<std::uint32_t, 7> onLight = {0x0072b2, 0xd55e00, 0x009e73, 0xb8609a,
                                                      0xc28500, 0x3d9bd1, 0x555b66};
    constexpr std::array<std::uint32_t, 7> onDark = {0x56b4e9, 0xf0944d, 0x2cc79d, 0xdd92bb,
                                                     0xf0e442, 0x7f93ff, 0xb4bac6};
    return (dark ? onDark : onLight)[index % onLight.size()];
}

std::string chartCsv(const ChartData& chart)
{
    if (chart.heat) {
        std::string text =
            concat(csvHeading(chart.x), ',', csvHeading(chart.y), ',', csvHeading(chart.heat->value), '\n');
        const std::size_t width = chart.x.categories.size();
        for (std::size_t k = 0; k < chart.heat->cells.size(); ++k)
            text += concat(csvText(chart.x.categories.at(k % width)), ',',
                           csvText(chart.y.categories.at(k / width)), ',', chart.heat->cells[k], '\n');
        return text;
    }
    std::string text = concat("series,", csvHeading(chart.x), ',', csvHeading(chart.y), ",low,high,note\n");
    for (const ChartSeries& series : chart.series) {
        for (const ChartPoint& point : series.points)
            text +=
                concat(csvText(series.name), ',', csvValue(chart.x, point.x), ',', csvValue(chart.y, point.y),
                       ',', point.low == point.high ? "," : concat(point.low, ',', point.high), ',',
                       point.note.empty() ? "" : csvText(point.note), '\n');
    }
    return text;
}

} // namespace ks
