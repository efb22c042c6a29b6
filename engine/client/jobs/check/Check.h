// Looks for bad accesses, races, uninitialised values and divergent barriers. Blocks: call it inside an
// Engine job.
#pragma once

#include "engine/client/jobs/run/Run.h"

namespace ks {

/// Findings are diagnostics, and make the status Fault; `method` says what was covered. An OpenCL kernel runs
/// in Oclgrind with the target's limits. Outputs are not verified, and nothing is timed. Never throws.
RunResult checkExperiment(const Target& target, const Draft& draft, const RunOptions& options,
                          const std::stop_token& stop);

} // namespace ks
