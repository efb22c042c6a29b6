// The requests that time transfers and launches. The worker passes them on to the driver's process as they
// are. Times are in nanoseconds.
#pragma once

#include "engine/common/protocol/RunRequests.h"

namespace ks {

struct TransferTimes {
    std::uint64_t bytes = 0;
    Timing there, back;

    KS_FIELDS(bytes, there, back)
};

/// Copies noise there and back in sizes from 4 KiB up, and fails if it does not return unchanged.
struct TimeTransfers {
    static constexpr auto name = "time-transfers";
    using Reply = std::vector<TransferTimes>;

    enum class Route { Pinned, Pageable, Peer };

    Site site;
    Route route = Route::Pinned;
    std::uint64_t largest = 0; ///< Bytes.
    int peer = 0;              ///< The other device's number in the platform.

    KS_FIELDS(site, route, largest, peer)
};

struct LaunchTimes {
    Timing start, roundTrip;
    std::string method; ///< Of `start`.

    KS_FIELDS(start, roundTrip, method)
};

struct TimeLaunches {
    static constexpr auto name = "time-launches";
    using Reply = LaunchTimes;

    Site site;

    KS_FIELDS(site)
};

} // namespace ks
