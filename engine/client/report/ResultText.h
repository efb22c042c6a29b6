// Results, kernels and buffers as plain text, for a terminal.
#pragma once

#include "engine/common/plan/RunResult.h"

namespace ks {

/// Columns are two spaces apart; those from `firstRight` on are aligned to the right.
std::string tableText(const std::vector<std::vector<std::string>>& rows, std::size_t firstRight);

/// "41.2 GB/s (71% of peak)". A peak of 0 is unknown.
std::string rateWithShare(double rate, std::string_view unit, double peak, bool estimated = false);

std::string resultText(const RunResult& result);
/// A row for each result, with winners marked.
std::string resultsTable(const std::vector<RunResult>& results);
std::string diagnosticText(const Diagnostic& diagnostic, const std::string& folder);
std::string kernelText(const Kernel& kernel);
std::string parameterText(const Parameter& parameter);
/// A row for each element, and a column for each field or component.
std::string valuesText(const std::string& name, BufferView buffer);

} // namespace ks
