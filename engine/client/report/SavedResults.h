// Reads the JSON that `run` and `tune` wrote.
#pragma once

#include "engine/common/base/Json.h"
#include "engine/common/plan/RunResult.h"

namespace ks {

/// As much as comparing needs: status, device, configuration, launches and times. Fails, naming `file`.
std::vector<RunResult> resultsFromJson(const Json& document, const std::string& file);

} // namespace ks
