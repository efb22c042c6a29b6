// Sends prepared runs to their worker, and merges the worker's results with what the client prepared.
#pragma once

#include "engine/client/jobs/run/Preparation.h"
#include "engine/client/jobs/run/Run.h"
#include "engine/common/protocol/ResolveRequests.h"

namespace ks {

/// The request's settings, with no runs yet.
Execute executeRequest(const RunOptions& options);

/// One result for each run; those whose preparation failed are not sent. `again` prepares a run anew, for a
/// worker that has lost its programs. Never throws.
std::vector<RunResult> dispatch(std::vector<Preparation> runs, Execute request, const Compiler& compiler,
                                const std::function<Preparation(std::size_t)>& again,
                                const RunObserver& observer = {});

/// Has the worker evaluate the run, as far as the request asks. Its `execution` needs only a time limit.
Resolved resolve(const Preparation& prepared, Resolve request, const Compiler& compiler);

} // namespace ks
