// The charts and figures that explain runs.
#pragma once

#include "engine/core/run/RunResult.h"
#include "engine/report/ChartData.h"

#include <span>

namespace ks {

using Results = std::span<const RunResult>;

enum class Metric { Time, Bandwidth, Arithmetic };

/// In nanoseconds, or for each second; 0 if unknown.
double metricOf(const RunResult& result, Metric metric);
/// "2.91 TB/s (87% of peak)"; empty if unknown.
std::string throughputText(const RunResult& result, Metric metric);
/// Its configuration, and its device if the results have several.
std::string labelOf(const RunResult& result, Results among);
/// The names of the configuration that differ among the results.
std::vector<std::string> variedNames(Results results);
/// What was measured, how, and what it cost besides: a name and a value for each.
std::vector<std::pair<std::string, std::string>> timingFacts(const RunResult& result);

ChartData samplesChart(Results results);
ChartData distributionChart(const RunResult& result);
ChartData timelineChart(const RunResult& result);
ChartData rooflineChart(Results results);
/// Against one name, with a line for each device and variant; where those are many, the best of each device.
ChartData scalingChart(Results results, const std::string& name, Metric metric);
/// The least time at each pair of values.
ChartData heatChart(Results results, const std::string& xName, const std::string& yName);
/// The correct results, fastest first.
ChartData rankingChart(Results results);

} // namespace ks
