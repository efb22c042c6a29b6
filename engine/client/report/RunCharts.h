// The charts that explain runs.
#pragma once

#include "engine/client/report/ChartData.h"
#include "engine/client/report/RunFigures.h"

namespace ks {

ChartData samplesChart(Results results);
ChartData distributionChart(const RunResult& result);
ChartData timelineChart(const RunResult& result);
ChartData rooflineChart(Results results);
/// Against one name, with a line for each device and variant; where those are many, the best of each device.
ChartData scalingChart(Results results, const std::string& name, Metric metric);
/// The minimum time at each pair of values.
ChartData heatChart(Results results, const std::string& xName, const std::string& yName);
/// The correct results, fastest first.
ChartData rankingChart(Results results);

} // namespace ks
