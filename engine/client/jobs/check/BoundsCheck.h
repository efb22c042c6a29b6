// Finds accesses that are out of bounds with our own probes, where the back end's checker is not installed.
#pragma once

#include "engine/client/jobs/run/Run.h"

namespace ks {

/// `whyAlone` says which checker is missing. Never throws.
RunResult checkBounds(const Target& target, const Draft& draft, const RunOptions& options,
                      const std::string& whyAlone, const std::stop_token& stop);

} // namespace ks
