// What a chart shows, as plain values: the window and the result page draw the same thing from them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace ks {

struct ChartAxis {
    /// Decides how values are written: "41.2 µs", "3.19 TB/s", "48 KiB", "1,048,576".
    enum class Unit { Plain, Count, Nanoseconds, Bytes, BytesPerSecond, FlopsPerSecond, Percent };

    std::string label; ///< With the unit in it, if that is Plain: "Power (W)".
    Unit unit = Unit::Plain;
    bool logarithmic = false;
    std::optional<double> from, to;      ///< Otherwise those of the data, with a margin.
    std::vector<std::string> categories; ///< If there are any, the value k stands for the k-th.
};

struct ChartPoint {
    double x = 0, y = 0;
    double low = 0, high = 0; ///< An interval of y (of x, in Spans); none if they are equal.
    std::string note;         ///< Shown on hover.
};

struct ChartSeries {
    enum class Style {
        Line,
        Points,
        LinePoints,
        Bars,
        Band,  ///< Filled from low to high.
        Spans, ///< A bar lying from low to high at each y.
        Guide, ///< A dashed line for reference.
    };

    std::string name;
    Style style = Style::Line;
    std::vector<ChartPoint> points; ///< By rising x.
};

/// A value for each pair of the axes' categories.
struct HeatMap {
    ChartAxis value;
    std::vector<double> cells; ///< Row after row; NaN where there is none.
};

struct ChartData {
    std::string title;
    ChartAxis x, y;
    std::vector<ChartSeries> series;
    std::optional<HeatMap> heat;

    bool empty() const;
};

struct ChartRange {
    double from = 0, to = 1;
};

ChartRange horizontalRange(const ChartData& chart);
ChartRange verticalRange(const ChartData& chart);
ChartRange heatRange(const HeatMap& heat);
double barWidth(const ChartSeries& series);

/// About `wanted` round values within the range.
std::vector<double> axisTicks(const ChartAxis& axis, ChartRange range, int wanted);
/// With as many digits as tell it from a value `step` away.
std::string valueText(const ChartAxis& axis, double value, double step = 0);

/// 0xRRGGBB, from a set that people with any colour vision tell apart.
std::uint32_t seriesColour(std::size_t index, bool dark);

/// A row for each point, in the axes' base units.
std::string chartCsv(const ChartData& chart);

} // namespace ks
