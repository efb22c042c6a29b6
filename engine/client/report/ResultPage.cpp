#include "engine/client/report/ResultPage.h"

#include "engine/client/report/HtmlPage.h"
#include "engine/client/report/RunCharts.h"
#include "engine/client/report/SvgChart.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "engine/common/plan/VerdictText.h"
#include "engine/common/timing/Statistics.h"

#include <algorithm>

namespace ks {
namespace {

using Rows = std::vector<std::vector<std::string>>;

constexpr std::size_t maxDetailed = 12;

std::string statusText(const RunResult& result)
{
    return concat(isVerified(result) ? verifiedText(result) : std::string(nameOf(result.status)),
                  result.best ? ", best" : "");
}

std::string overview(Results results)
{
    Rows rows;
    for (const RunResult& result : results)
        rows.push_back({labelOf(result, results), statusText(result),
                        result.time.samples.empty() ? "" : describe(result.time),
                        throughputText(result, Metric::Bandwidth), throughputText(result, Metric::Arithmetic),
                        result.error     ? result.error->message
                        : result.speedup ? describe(*result.speedup)
                                         : ""});
    return htmlTable({"Run", "Status", "Time", "Bandwidth", "Arithmetic", "Note"}, rows);
}

std::string comparisonCharts(Results results)
{
    const std::vector<std::string> names = variedNames(results);
    std::string html = results.size() > 1 ? chartSvg(rankingChart(results)) : "";
    for (const std::string& name : names)
        html += chartSvg(scalingChart(results, name, Metric::Time));
    if (!names.empty())
        html += chartSvg(scalingChart(results, names[0], Metric::Bandwidth)) +
                chartSvg(scalingChart(results, names[0], Metric::Arithmetic));
    if (names.size() > 1)
        html += chartSvg(heatChart(results, names[names.size() - 2], names.back()));
    return html + chartSvg(rooflineChart(results));
}

std::string details(const RunResult& result)
{
    std::string html = result.error ? htmlText("p", describe(*result.error), "bad") : "";
    for (const Diagnostic& diagnostic : result.diagnostics)
        html += htmlText("p", concat(describe(diagnostic.place), ": ", diagnostic.message),
                         diagnostic.severity == Severity::Error ? "bad" : "muted");
    for (const std::string& warning : result.warnings)
        html += htmlText("p", "Warning: " + warning, "muted");
    Rows facts, buffers;
    for (const auto& [name, value] : timingFacts(result))
        facts.push_back({name, value});
    for (const CheckResult& check : result.checks)
        facts.push_back({check.holds ? "Holds" : "Does not hold", check.condition});
    for (const Variation& variation : result.variations)
        facts.push_back({"Varying " + variation.name,
                         concat(variation.pattern, variation.holds ? "" : "; " + exampleText(variation))});
    for (const BufferResult& buffer : result.buffers) {
        const std::optional<Verdict>& verdict = buffer.verdict;
        buffers.push_back(
            {buffer.name, buffer.type.name, join(buffer.shape, " × "),
             verdict ? groupedText(verdict->checked) + (verdict->sampled ? " (a sample)" : "") : "",
             verdict ? groupedText(verdict->mismatches) : "",
             verdict ? significantText(verdict->worstAbsolute) : ""});
    }
    html += htmlTable({"Measure", "Value"}, facts) + chartSvg(samplesChart({&result, 1})) +
            chartSvg(distributionChart(result)) + chartSvg(timelineChart(result));
    if (!buffers.empty())
        html +=
            htmlTable({"Buffer", "Type", "Shape", "Values checked", "Mismatches", "Worst error"}, buffers);
    return result.output.empty() ? html
                                 : html + htmlText("h3", "Output") + htmlText("pre", result.output, "scroll");
}

} // namespace

std::string resultPage(const std::vector<RunResult>& results,
                       const std::map<std::string, std::string>& sourcesByName,
                       const std::vector<HtmlSection>& more)
{
    HtmlPage page{"Results", results.size() == 1 ? results[0].deviceName : counted(results.size(), "result")};
    if (!results.empty() && !results[0].launches.empty())
        page.title = "Results of " + results[0].launches[0].kernel;
    page.sections.push_back({"overview", "Overview", overview(results) + comparisonCharts(results)});
    page.sections.insert(page.sections.end(), more.begin(), more.end());
    const bool hasWinners = std::ranges::any_of(results, &RunResult::best);
    for (const RunResult& result : results) {
        if ((result.best || !hasWinners) && page.sections.size() <= maxDetailed)
            page.sections.push_back(
                {concat("run-", page.sections.size()), labelOf(result, results), details(result)});
    }
    for (const auto& [name, text] : sourcesByName)
        page.sections.push_back(
            {concat("source-", page.sections.size()), name, htmlText("pre", text, "scroll")});
    return renderHtml(page);
}

} // namespace ks
