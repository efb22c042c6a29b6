// The causes of slowness that one launch's counts and resources show.
#pragma once

#include "engine/client/jobs/profile/CostModel.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/plan/RunResult.h"
#include "engine/common/source/SourceFiles.h"

namespace ks {

struct LaunchEvidence {
    const LaunchProfile& counted;
    const LaunchResult& launch;
    const Kernel& kernel;
    const SourceFiles& source;
    const GpuModel& gpu;
    double cycles; ///< By the cost model.
    std::uint64_t dynamicSharedBytes;
    const BackendFacts& backend;
};

/// Each gain is that of this launch alone.
std::vector<ProfileFinding> findingsOf(const LaunchEvidence& evidence);

} // namespace ks
