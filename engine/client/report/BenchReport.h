// Benchmark results as text, as HTML and as charts.
#pragma once

#include "engine/client/catalog/BenchResult.h"
#include "engine/client/report/ChartData.h"

namespace ks {

/// One device's results, under the name that a legend gives it.
struct BenchColumn {
    std::string title;
    Device device;
    BenchResults results;
};

/// "95% of 3352 GB/s"; empty if the theoretical peak is unknown.
std::string theoreticalPeakText(const BenchResult& result, const Device& device);
/// The ratio of fp32, or the cache levels.
std::string remarkText(const BenchResult& result, const BenchResults& all);

/// The largest figure or theoretical peak among the columns, to which their bars are scaled.
double longestBar(const Benchmark& benchmark, const std::vector<BenchColumn>& columns);

/// A table for a terminal.
std::string benchText(const Device& device, const BenchResults& results);
/// Bars against the theoretical peak and the other columns, and the curves.
std::string benchHtml(const std::vector<BenchColumn>& columns);
/// A line for each column, with the first one's cache levels marked; empty if none has a curve.
ChartData curveChart(const Benchmark& benchmark, const std::vector<BenchColumn>& columns);

} // namespace ks
