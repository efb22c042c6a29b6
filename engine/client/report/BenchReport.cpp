#include "engine/client/report/BenchReport.h"

#include "engine/client/report/HtmlPage.h"
#include "engine/client/report/SvgChart.h"
#include "engine/client/report/TextWidth.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/device/DeviceFacts.h"
#include "engine/common/device/PropertyDecoding.h"

#include <algorithm>

namespace ks {
namespace {

/// At least one space follows the text.
std::string padded(const std::string& text, std::size_t width)
{
    return text + std::string(width - std::min(widthOf(text), width - 1), ' ');
}

std::string barHtml(double share, const std::string& colour)
{
    return concat("<div style=\"height:.6rem;border-radius:3px;min-width:2px;width:",
                  fixedText(100 * share, 1), "%;background:", colour, "\"></div>");
}

std::string cellHtml(const BenchResult* result, const BenchColumn& column, double longest)
{
    if (!result || !result->ok())
        return htmlText("td", result ? result->reason : "–",
                        result && result->status == BenchResult::Status::Failed ? "bad" : "muted");
    std::string html = htmlText("b", figureText(*result->benchmark, result->value)) +
                       barHtml(result->value / longest, "var(--accent)");
    if (const auto theoreticalPeak = theoreticalPeakOf(*result, column.device))
        html += barHtml(*theoreticalPeak / longest, "var(--line)");
    for (const std::string& note :
         {theoreticalPeakText(*result, column.device), remarkText(*result, column.results)})
        html += note.empty() ? "" : htmlText("small", note);
    return htmlElement("td", html);
}

std::string rowHtml(const Benchmark& benchmark, const std::vector<BenchColumn>& columns)
{
    const double longest = longestBar(benchmark, columns);
    std::string cells;
    bool any = false;
    for (const BenchColumn& column : columns) {
        const BenchResult* result = findResult(column.results, benchmark.name);
        any = any || result;
        cells += cellHtml(result, column, longest);
    }
    const std::string head =
        htmlElement("th", escapeHtml(benchmark.title) + htmlText("code", benchmark.name));
    return any ? htmlElement("tr", head + cells) + '\n' : "";
}

} // namespace

std::string theoreticalPeakText(const BenchResult& result, const Device& device)
{
    const auto theoreticalPeak = theoreticalPeakOf(result, device);
    return theoreticalPeak ? concat(fixedText(100 * result.value / *theoreticalPeak, 0), "% of ",
                                    figureText(*result.benchmark, *theoreticalPeak))
                           : "";
}

std::string remarkText(const BenchResult& result, const BenchResults& all)
{
    std::vector<std::string> parts;
    if (const auto ratio = ratioOfFp32(result, all); ratio && result.benchmark->name != "fp32")
        parts.push_back(ratioText(*ratio) + " fp32");
    for (const CacheLevel& level : result.levels)
        parts.push_back(levelText(*result.benchmark, level));
    return join(parts, ", ");
}

double longestBar(const Benchmark& benchmark, const std::vector<BenchColumn>& columns)
{
    double longest = 0;
    for (const BenchColumn& column : columns) {
        if (const BenchResult* result = findResult(column.results, benchmark.name); result && result->ok())
            longest =
                std::max({longest, result->value, theoreticalPeakOf(*result, column.device).value_or(0)});
    }
    return longest;
}

std::string benchText(const Device& device, const BenchResults& results)
{
    std::string text = concat(device.id, "  ", cleanText(device.name), " (", factsOf(device).title, ")\n");
    std::string_view group;
    for (const BenchResult& result : results) {
        if (std::exchange(group, result.benchmark->group) != result.benchmark->group)
            text += concat('\n', group, '\n');
        std::string line = padded(std::string(result.benchmark->name), 25);
        const std::string theoreticalPeak = theoreticalPeakText(result, device);
        if (result.ok())
            line += concat(padded(figureText(*result.benchmark, result.value), 15),
                           theoreticalPeak.empty() ? "" : padded(theoreticalPeak, 22),
                           remarkText(result, results));
        else
            line += concat(result.status == BenchResult::Status::Failed ? "FAILED: " : "unsupported: ",
                           result.reason);
        text += concat("  ", trimmed(line), '\n');
    }
    return text;
}

std::string benchHtml(const std::vector<BenchColumn>& columns)
{
    std::string head = htmlText("th", "Benchmark"), bodies, charts;
    for (const BenchColumn& column : columns)
        head += htmlText("th", column.title);
    const std::span<const Benchmark> all = benchmarks();
    for (auto next = all.begin(); next != all.end();) {
        const std::string_view group = next->group;
        std::string rows;
        for (; next != all.end() && next->group == group; ++next) {
            rows += rowHtml(*next, columns);
            if (const ChartData chart = curveChart(*next, columns); !chart.empty())
                charts += chartSvg(chart);
        }
        if (!rows.empty())
            bodies += concat("<tbody><tr class=\"group\"><th colspan=\"", columns.size() + 1, "\">",
                             escapeHtml(group), "</th></tr>\n", rows, "</tbody>\n");
    }
    return concat(htmlText("p", "Measured figures. A grey bar is the theoretical peak.", "muted"),
                  "<div class=\"scroll\"><table class=\"sheet\"><thead><tr>", head, "</tr></thead>\n", bodies,
                  "</table></div>\n", charts.empty() ? "" : htmlElement("p", charts));
}

ChartData curveChart(const Benchmark& benchmark, const std::vector<BenchColumn>& columns)
{
    using Unit = ChartAxis::Unit;
    const bool transfer = benchmark.kind == Benchmark::Kind::Transfer;
    const double scale = benchmark.isTime() ? 1e9 : 1;
    ChartData chart{std::string(benchmark.title),
                    {transfer ? "Size of a copy" : "Working set", Unit::Bytes, true},
                    benchmark.isTime() ? ChartAxis{"Latency", Unit::Nanoseconds, true}
                                       : ChartAxis{"Bandwidth", Unit::BytesPerSecond, false, 0.0}};
    std::vector<ChartSeries> guides;
    bool hasGuides = false;
    for (const BenchColumn& column : columns) {
        const BenchResult* result = findResult(column.results, benchmark.name);
        // A column without a curve keeps its place, so that the others keep the colours of their bars.
        ChartSeries& line = chart.series.emplace_back(ChartSeries{"", ChartSeries::Style::LinePoints});
        if (!result || result->curve.empty())
            continue;
        line.name = column.title;
        for (const CurvePoint& point : result->curve)
            line.points.push_back({static_cast<double>(point.bytes), point.value * scale});
        if (std::exchange(hasGuides, true))
            continue;
        const auto [least, most] = std::ranges::minmax(line.points, {}, &ChartPoint::y);
        for (const CacheLevel& level : result->levels) {
            const auto x = static_cast<double>(level.bytes);
            const std::string text = levelText(benchmark, level);
            if (level.bytes > 0)
                guides.push_back({text,
                                  ChartSeries::Style::Guide,
                                  {{x, least.y, 0, 0, text}, {x * 1.001, most.y, 0, 0, text}}});
        }
        if (const auto theoreticalPeak = theoreticalPeakOf(*result, column.device))
            guides.push_back(
                {"Theoretical peak",
                 ChartSeries::Style::Guide,
                 {{line.points.front().x, *theoreticalPeak}, {line.points.back().x, *theoreticalPeak}}});
    }
    chart.series.insert(chart.series.end(), guides.begin(), guides.end());
    return chart;
}

} // namespace ks
