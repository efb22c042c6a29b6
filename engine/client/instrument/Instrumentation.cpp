#include "engine/client/instrument/Instrumentation.h"

#include "engine/common/plan/Shape.h"

namespace ks {

std::uint64_t sampledGroupCount(std::uint64_t groups, std::uint64_t stride)
{
    const std::uint64_t whole = groups / stride;
    return whole + (whole * samplingStep % stride < groups % stride);
}

std::uint64_t groupCountOf(const LaunchResult& launch)
{
    std::vector<std::uint64_t> groups;
    for (std::size_t axis = 0; axis < launch.global.size(); ++axis) {
        const std::uint64_t local = std::max<std::uint64_t>(launch.local.at(axis), 1);
        groups.push_back((launch.global[axis] + local - 1) / local);
    }
    return product(groups);
}

std::uint64_t samplingStride(const LaunchResult& launch, double nanoseconds)
{
    constexpr std::uint64_t minGroups = 64;
    const std::uint64_t groups = groupCountOf(launch);
    const double wanted =
        std::min(std::ceil(launch.time.median / nanoseconds), static_cast<double>(groups) / minGroups);
    // A device may work out which groups are sampled in 32 bits.
    return wanted >= 2
               ? std::max(static_cast<std::uint64_t>(wanted), groups / (UINT32_MAX / samplingStep) + 1)
               : 1;
}

const Instrumentation& instrumentationOf(Backend backend)
{
#define KS_ROW(name, space) backends::space::instrumentation,
    constexpr std::array rows = {KS_BACKENDS(KS_ROW)};
#undef KS_ROW
    return rows.at(static_cast<std::size_t>(backend))();
}

} // namespace ks
