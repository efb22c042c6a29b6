// The requests for a device's hardware counters: from the app to a worker, and from there to a driver's
// process.
#pragma once

#include "engine/common/plan/Step.h"
#include "engine/common/protocol/RunRequests.h"

namespace ks {

/// How often warps were found waiting at one line for one reason.
struct StallSamples {
    std::string file; ///< As the compiler knew it.
    int line = 0;
    std::string reason; ///< In the vendor's words: "long_scoreboard".
    std::uint64_t samples = 0;

    KS_FIELDS(file, line, reason, samples)
};

/// Of one whole execution.
struct HardwareCounts {
    std::optional<double> l1HitRate, l2HitRate, occupancy; ///< From 0 to 1.
    std::optional<double> memoryBytes;
    std::vector<StallSamples> stalls;
    std::string obstacle; ///< Why some or all are missing, and how to get them.

    KS_FIELDS(l1HitRate, l2HitRate, occupancy, memoryBytes, stalls, obstacle)
};

/// Runs in a process of its own, so that no profiler is ever loaded where times are taken.
struct MeasureCounters {
    static constexpr auto name = "measure-counters";
    using Reply = HardwareCounts;

    Execute execution; ///< With one run, whose programs and files the worker holds.

    KS_FIELDS(execution)
};

/// With no sequence it only starts the profiler, which must come before programs are loaded.
struct ReadCounters {
    static constexpr auto name = "read-counters";
    using Reply = HardwareCounts;

    DeviceAddress address;
    Sequence sequence;
    Bytes binary;           ///< Of the program, for its line table.
    double nanoseconds = 0; ///< What one execution takes.

    KS_FIELDS(address, sequence, binary, nanoseconds)
};

} // namespace ks
