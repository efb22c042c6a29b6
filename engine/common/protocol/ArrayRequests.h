// The requests by which a worker keeps arrays on a device, beside the kernels' buffers, and has its own
// kernels work on them.
#pragma once

#include "engine/common/protocol/DeviceRequests.h"

namespace ks {

/// What each work-group of one of our kernels reports: two sums and three maxima.
struct Tally {
    std::uint64_t sum = 0, count = 0;
    double worstAbsolute = 0, worstRelative = 0, worstUlp = 0;

    void add(const Tally& other)
    {
        *this = {sum + other.sum, count + other.count, std::max(worstAbsolute, other.worstAbsolute),
                 std::max(worstRelative, other.worstRelative), std::max(worstUlp, other.worstUlp)};
    }

    KS_FIELDS(sum, count, worstAbsolute, worstRelative, worstUlp)
};

struct Computed {
    bool lacksProgram = false;  ///< Then nothing was done.
    std::vector<Tally> tallies; ///< Of each launch.

    KS_FIELDS(lacksProgram, tallies)
};

struct Compute {
    static constexpr auto name = "compute";
    using Reply = Computed;

    DeviceAddress address;
    std::vector<std::string> releases;
    std::optional<BufferLayout> array; ///< To make. With no path and no source it holds anything.
    std::vector<Launch> launches;      ///< Of one program. Each gets a first argument for its tallies.

    KS_FIELDS(address, releases, array, launches)
};

/// Copies a part of an array to the same place in shared memory, or with no path into the reply.
struct ReadArray {
    static constexpr auto name = "read-array";
    using Reply = std::optional<Bytes>; ///< Nothing if the array is not there.

    std::string key, path;
    std::uint64_t offset = 0, bytes = 0; ///< With a path, the offset is a multiple of the page size.

    KS_FIELDS(key, path, offset, bytes)
};

} // namespace ks
