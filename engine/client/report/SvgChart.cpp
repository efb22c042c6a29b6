#include "engine/client/report/SvgChart.h"

#include "engine/client/report/HtmlPage.h"
#include "engine/common/base/Text.h"
#include "engine/common/buffers/HeatColour.h"

#include <cmath>

namespace ks {
namespace {

using Style = ChartSeries::Style;

constexpr double svgWidth = 560, plotLeft = 100, plotRight = 540, plotTop = 34, plotBottom = 250;

std::string number(double value)
{
    return fixedText(value, 1);
}

std::string colourText(std::uint32_t rgb)
{
    return concat("rgb(", rgb >> 16, ',', rgb >> 8 & 255, ',', rgb & 255, ')');
}

double fraction(const ChartAxis& axis, ChartRange range, double value)
{
    const double share = axis.logarithmic ? std::log(value / range.from) / std::log(range.to / range.from)
                                          : (value - range.from) / (range.to - range.from);
    return std::fmin(std::fmax(share, 0), 1);
}

class Drawing {
public:
    explicit Drawing(const ChartData& chart)
        : m_chart(chart), m_x(horizontalRange(chart)), m_y(verticalRange(chart))
    {
    }

    std::string svg()
    {
        text(0, 16, "start", m_chart.title, " font-weight='bold' font-size='13'");
        axes();
        double row = plotBottom + 52;
        if (m_chart.heat)
            heat(row);
        for (std::size_t index = 0; index < m_chart.series.size(); ++index) {
            const ChartSeries& one = m_chart.series[index];
            if (one.points.empty())
                continue;
            const std::string colour =
                one.style == Style::Guide ? "gray" : colourText(seriesColour(index, false));
            series(one, colour);
            box(plotLeft, row - 8, plotLeft + 12, row, colour, "");
            text(plotLeft + 18, row, "start", one.name);
            row += 16;
        }
        return concat("<svg role='img' viewBox='0 0 ", svgWidth, ' ', row + 8,
                      "' style='width:100%;max-width:560px' font-size='11' fill='currentColor'><title>",
                      escapeHtml(m_chart.title), "</title>", m_svg, "</svg>");
    }

private:
    double x(double value) const
    {
        return plotLeft + (plotRight - plotLeft) * fraction(m_chart.x, m_x, value);
    }
    double y(double value) const
    {
        return plotBottom - (plotBottom - plotTop) * fraction(m_chart.y, m_y, value);
    }

    void text(double atX, double atY, const char* anchor, const std::string& words,
              const std::string& more = {})
    {
        m_svg += concat("<text x='", number(atX), "' y='", number(atY), "' text-anchor='", anchor, '\'', more,
                        '>', escapeHtml(words), "</text>");
    }

    void box(double x0, double y0, double x1, double y1, const std::string& fill, const std::string& tip)
    {
        m_svg += concat("<rect x='", number(x0), "' y='", number(y0), "' width='",
                        number(std::max(x1 - x0, 1.0)), "' height='", number(std::max(y1 - y0, 0.0)),
                        "' fill='", fill, "'>", tip.empty() ? "" : htmlText("title", tip), "</rect>");
    }

    void axes()
    {
        std::string grid;
        for (const double tick : axisTicks(m_chart.x, m_x, 5)) {
            grid += concat('M', number(x(tick)), ' ', plotTop, 'V', plotBottom);
            text(x(tick), plotBottom + 15, "middle", valueText(m_chart.x, tick));
        }
        for (const double tick : axisTicks(m_chart.y, m_y, 5)) {
            grid += concat('M', plotLeft, ' ', number(y(tick)), 'H', plotRight);
            text(plotLeft - 6, y(tick) + 4, "end", valueText(m_chart.y, tick));
        }
        m_svg += concat("<path stroke='currentColor' opacity='.14' d='", grid, "'/>");
        text((plotLeft + plotRight) / 2, plotBottom + 32, "middle", m_chart.x.label);
        text(-(plotTop + plotBottom) / 2, 12, "middle", m_chart.y.label, " transform='rotate(-90)'");
    }

    void heat(double row)
    {
        const HeatMap& map = *m_chart.heat;
        const ChartRange range = heatRange(map);
        for (std::size_t k = 0; k < map.cells.size(); ++k) {
            const std::size_t rowIndex = k / m_chart.x.categories.size();
            const auto across = static_cast<double>(k % m_chart.x.categories.size());
            const auto up = static_cast<double>(rowIndex);
            if (!std::isnan(map.cells[k]))
                box(x(across - 0.5), y(up + 0.5), x(across + 0.5), y(up - 0.5),
                    colourText(heatColour(1 - fraction(map.value, range, map.cells[k]))),
                    valueText(map.value, map.cells[k]));
        }
        for (int step = 0; step < 20; ++step)
            box(plotLeft + 8 * step, row - 9, plotLeft + 8 * step + 8, row,
                colourText(heatColour(1 - step / 19.0)), "");
        text(plotLeft - 6, row, "end", valueText(map.value, range.from));
        text(plotLeft + 166, row, "start", valueText(map.value, range.to));
    }

    void series(const ChartSeries& one, const std::string& colour)
    {
        const bool isJoined =
            one.style == Style::Line || one.style == Style::LinePoints || one.style == Style::Guide;
        const double reach = one.style == Style::Bars ? barWidth(one) / 2 : 0;
        std::string line, intervals;
        for (std::size_t k = 0; k < one.points.size(); k += 1 + one.points.size() / 1500) {
            const ChartPoint& p = one.points[k];
            const std::string tip = concat(p.note, p.note.empty() ? "" : "\n", valueText(m_chart.x, p.x),
                                           ": ", valueText(m_chart.y, p.y));
            if (isJoined)
                line += concat(line.empty() ? 'M' : 'L', number(x(p.x)), ' ', number(y(p.y)));
            if (one.style == Style::Bars)
                box(x(p.x - reach), y(p.y), x(p.x + reach), y(0), colour, tip);
            else if (one.style == Style::Spans)
                box(x(p.low), y(p.y + 0.3), x(p.high), y(p.y - 0.3), colour,
                    valueText(m_chart.x, p.high - p.low));
            else if (p.low != p.high)
                intervals += concat('M', number(x(p.x)), ' ', number(y(p.low)), 'V', number(y(p.high)));
            if (one.style == Style::Points || one.style == Style::LinePoints)
                m_svg += concat("<circle cx='", number(x(p.x)), "' cy='", number(y(p.y)), "' r='",
                                one.points.size() > 100 ? 1.6 : 3, "' fill='", colour, "'>",
                                htmlText("title", tip), "</circle>");
        }
        m_svg += concat("<path fill='none' stroke-width='1.5' stroke='", colour,
                        one.style == Style::Guide ? "' stroke-dasharray='5 4" : "", "' d='", line, intervals,
                        "'/>");
    }

    const ChartData& m_chart;
    ChartRange m_x, m_y;
    std::string m_svg;
};

} // namespace

std::string chartSvg(const ChartData& chart)
{
    return chart.empty() ? "" : Drawing(chart).svg();
}

} // namespace ks
