// Estimates what each counted thing costs, in cycles of one multiprocessor. The figures only rank lines and
// findings; no time that is reported comes from them.
#pragma once

#include "engine/client/instrument/Profile.h"
#include "engine/common/device/Device.h"
#include "engine/common/device/Occupancy.h"

namespace ks {

struct GpuModel {
    bool isReal = false; ///< The kernel ran on this GPU, so its times bear on the findings.
    std::uint64_t multiprocessors = 16;
    std::optional<MultiprocessorLimits> limits;
    double doubleSlowdown = 32; ///< Of fp64 against fp32.
    std::uint64_t cacheBytes = 0;
};

/// For a device that is no GPU, a small one of compute capability 8.0 with slow fp64.
GpuModel gpuModelOf(const Device& device);

double excessCycles(const AccessProfile& access); ///< Of the sectors or wavefronts beyond the ideal.
double contentionCycles(const AccessProfile& access);
double issueCycles(const LineProfile& line);
double doubleCycles(const LineProfile& line, const GpuModel& gpu);
double privateCycles(double bytes);

/// Gives each line its share, and returns the whole. `traffic` is the bytes that reach the device's memory.
double distributeCycles(LaunchProfile& launch, double traffic, const GpuModel& gpu);

} // namespace ks
