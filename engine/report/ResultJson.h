// The JSON of `run`, `tune` and `inspect`, and the reading of saved results.
#pragma once

#include "engine/core/Json.h"
#include "engine/core/run/RunResult.h"

namespace ks {

/// Files within `folder` are named relative to it.
Json resultJson(const RunResult& result, const std::string& folder);
Json diagnosticsJson(const std::vector<Diagnostic>& diagnostics, const std::string& folder);
Json kernelJson(const Kernel& kernel);
Json parameterJson(const Parameter& parameter);
/// Flat, without padding lanes; an object for each struct.
Json valuesJson(BufferView buffer);

/// As much as comparing needs: status, device, configuration, launches and times. Fails, naming `file`.
std::vector<RunResult> resultsFromJson(const Json& document, const std::string& file);

std::string relativeTo(const std::string& path, const std::string& folder);

} // namespace ks
