// With nothing expected, a configuration that skips work would win. So each must give what the first one
// gives.
#pragma once

#include "engine/client/jobs/run/PeerOutputs.h"
#include "engine/client/jobs/tune/Space.h"
#include "engine/client/jobs/tune/Tuning.h"

namespace ks {

/// Of the first configuration that runs; none if the experiment expects something itself. Partial results
/// between launches are left out, and so are outputs that differ from one execution to the next.
PeerOutputs firstOutputs(Tuning& tuning, const Space& space);

} // namespace ks
