// Turns counts into findings, and into a sentence on what limits the kernel.
#pragma once

#include "engine/client/instrument/Profile.h"
#include "engine/client/jobs/run/Preparation.h"

namespace ks {

/// The counted bytes, but no more than reading and writing each buffer once in each pass would move.
double memoryTraffic(const LaunchProfile& counted, const LaunchResult& launch, const RunResult& result);

/// Sets the findings, the summary and each line's share of the cost.
void findBottlenecks(Profile& profile, const RunResult& plain, const Preparation& prepared,
                     const Device& device);

} // namespace ks
