// Goes through several devices and all of an experiment's problem sizes. Blocks: call it inside an Engine
// job.
#pragma once

#include "engine/client/jobs/run/Run.h"

namespace ks {

struct Batch {
    std::vector<Target> targets;
    std::vector<Configuration> problemSizes;
    std::optional<Draft> baseline; ///< Each run is interleaved with it.
    /// If the experiment does not choose among its file's kernels, up to this many of them run. Each result
    /// then has its kernel's name in its configuration. With 0, the choice is required.
    std::size_t maxKernels = 256;

    std::size_t size() const { return targets.size() * problemSizes.size(); }
};

/// Gives `take` each result as it comes, until a stop. Unless there is a baseline, the results of later
/// devices have their speedup over the first device's.
void runBatch(const Batch& batch, const Draft& draft, RunOptions options, const std::stop_token& stop,
              const std::function<void(const Target&, RunResult)>& take, const RunObserver& observer = {});

} // namespace ks
