// The request that tells a link which has dropped in silence from one that is only idle.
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

} // namespace ks
