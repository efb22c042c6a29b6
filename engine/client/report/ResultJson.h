// The JSON of `run`, `tune` and `inspect`.
#pragma once

#include "engine/common/base/Json.h"
#include "engine/common/plan/RunResult.h"

namespace ks {

/// Files within `folder` are named relative to it.
Json resultJson(const RunResult& result, const std::string& folder);
Json speedupJson(const Speedup& speedup);
Json diagnosticsJson(const std::vector<Diagnostic>& diagnostics, const std::string& folder);
Json kernelJson(const Kernel& kernel);
Json parameterJson(const Parameter& parameter);
std::string relativeTo(const std::string& path, const std::string& folder);

} // namespace ks
