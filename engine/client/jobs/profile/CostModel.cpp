#include "engine/client/jobs/profile/CostModel.h"

#include "engine/common/device/TheoreticalPeaks.h"
#include "engine/common/plan/DeviceLimits.h"

#include <algorithm>

namespace ks {
namespace {

constexpr double cyclesPerInstruction = 0.25; // four schedulers
constexpr double cyclesPerCachedSector = 0.25, cyclesPerExcessSector = 1.5;
constexpr double memoryBytesPerCycle = 14;
/// All multiprocessors queue for an address in global memory.
constexpr double cyclesPerGlobalConflict = 32, cyclesPerSharedConflict = 1;

} // namespace

GpuModel gpuModelOf(const Device& device)
{
    if (device.type != DeviceType::Gpu)
        return {.limits = multiprocessorLimits(80)};
    const DeviceLimits limits = limitsOf(device);
    GpuModel gpu{true, std::max<std::uint64_t>(limits.computeUnits, 1),
                 multiprocessorLimits(limits.computeCapability)};
    const auto single = theoreticalFlops(device, Precision::Fp32),
               wide = theoreticalFlops(device, Precision::Fp64);
    // Where fp64 itself is quick, the conversions around it still are not.
    gpu.doubleSlowdown = single && wide ? std::max(*single / *wide, 8.0) : gpu.doubleSlowdown;
    gpu.cacheBytes = limits.cacheSize;
    return gpu;
}

double excessCycles(const AccessProfile& access)
{
    return (access.counts.transactions - access.counts.ideal) *
           (access.space == AddressSpace::Global ? cyclesPerExcessSector : 1);
}

double contentionCycles(const AccessProfile& access)
{
    return access.kind != AccessKind::Atomic
               ? 0
               : (access.counts.lanes - access.counts.addresses) * (access.space == AddressSpace::Global
                                                                        ? cyclesPerGlobalConflict
                                                                        : cyclesPerSharedConflict);
}

double issueCycles(const LineProfile& line)
{
    return line.instructions * cyclesPerInstruction;
}

double doubleCycles(const LineProfile& line, const GpuModel& gpu)
{
    return line.doubleFlops / warpLanes * cyclesPerInstruction * (gpu.doubleSlowdown - 1);
}

double privateCycles(double bytes)
{
    return bytes / sectorBytes * cyclesPerExcessSector;
}

double distributeCycles(LaunchProfile& launch, double traffic, const GpuModel& gpu)
{
    double sectors = 0, all = 0;
    for (const LineProfile& line : launch.lines)
        sectors += line.global.ideal;
    for (LineProfile& line : launch.lines)
        line.costShare = issueCycles(line) + doubleCycles(line, gpu) + privateCycles(line.privateBytes) +
                         line.shared.ideal +
                         line.global.ideal *
                             (cyclesPerCachedSector + traffic / memoryBytesPerCycle / std::max(sectors, 1.0));
    for (const AccessProfile& access : launch.accesses)
        launch.lineAt(access.place).costShare += excessCycles(access) + contentionCycles(access);
    for (const LineProfile& line : launch.lines)
        all += line.costShare;
    for (LineProfile& line : launch.lines)
        line.costShare /= std::max(all, 1.0);
    return std::max(all, 1.0);
}

} // namespace ks
