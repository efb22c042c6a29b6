// The request that distinguishes a silently dropped link from an idle one.
#pragma once

#include "engine/common/protocol/Message.h"

namespace ks {

/// It lasts until it is cancelled. Each beat is a phase.
struct Heartbeat {
    static constexpr auto name = "heartbeat";
    using Reply = Nothing;

    double interval = 3; ///< Seconds.

    KS_FIELDS(interval)
};

/// Answered at once.
struct Ping {
    static constexpr auto name = "ping";
    using Reply = Nothing;
};

} // namespace ks
