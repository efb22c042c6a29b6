// How many warps of a kernel one multiprocessor of an NVIDIA GPU holds, worked out with no driver.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace ks {

struct MultiprocessorLimits {
    std::uint64_t warps = 0, blocks = 0;
    std::uint64_t sharedBytes = 0, reservedBytes = 0; ///< The driver reserves some for each block.
};

/// By 10 × major + minor; nothing for one that is not known.
std::optional<MultiprocessorLimits> multiprocessorLimits(std::uint64_t computeCapability);

struct Residency {
    std::uint64_t blocks = 0;
    double occupancy = 0;
    std::string limit; ///< As in OccupancyPoint.
};

Residency residencyOf(const MultiprocessorLimits& limits, std::uint64_t threads, std::uint64_t registers,
                      std::uint64_t sharedBytes);

} // namespace ks
