// Counts what each line of an experiment's kernels does, and says what limits them. Blocks: call it inside an
// Engine job.
#pragma once

#include "engine/client/instrument/Profile.h"
#include "engine/client/jobs/run/Run.h"

namespace ks {

/// `plain` is the result of the same draft and options; all times are its own. Never throws.
Profile profileRun(const Target& target, const Draft& draft, const RunOptions& options,
                   const RunResult& plain, const std::stop_token& stop);

/// Gives the launches that state no `bytes` or no `flops` the counted ones, which places them on the
/// roofline.
void applyCounts(const Profile& profile, RunResult& result);

} // namespace ks
