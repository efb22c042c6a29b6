// Evaluates a run's names and launches for the app, as an execution would.
#pragma once

#include "engine/common/protocol/ResolveRequests.h"
#include "engine/worker/execution/RunData.h"

namespace ks {

Resolved resolveRun(const Resolve& request, DataStores& stores, const DataFiles& files, Call& call);

} // namespace ks
