// Adds what a device's own counters say to a profile. Blocks: call it inside an Engine job.
#pragma once

#include "engine/client/instrument/Profile.h"
#include "engine/client/jobs/run/Run.h"

namespace ks {

bool hasHardwareCounters(const Target& target);

/// They are read from the plain kernel. Where they cannot be had, a note says how to get them. Never throws.
void addHardwareCounters(Profile& profile, const Target& target, const Draft& draft,
                         const RunOptions& options, const RunResult& plain, const std::stop_token& stop);

} // namespace ks
