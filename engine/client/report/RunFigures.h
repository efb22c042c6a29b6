// The figures and labels that tables and charts give of runs.
#pragma once

#include "engine/common/plan/RunResult.h"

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
/// How the time was taken, with what the timer added; or that it is by the earlier method.
std::string methodText(const RunResult& result);
/// What was measured, how, and what it cost besides: a name and a value for each.
std::vector<std::pair<std::string, std::string>> timingFacts(const RunResult& result);

/// "0:0 NVIDIA H100", with its machine if that is another.
std::string deviceOf(const RunResult& result);
bool spansDevices(Results results);
/// The value of one name of its configuration; empty if it has none.
std::string settingOf(const RunResult& result, const std::string& name);

} // namespace ks
