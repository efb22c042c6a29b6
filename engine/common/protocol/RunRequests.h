// The requests by which the app has a worker compile and run kernels.
#pragma once

#include "engine/common/plan/DeviceLimits.h"
#include "engine/common/plan/Frame.h"
#include "engine/common/plan/RunResult.h"
#include "engine/common/plan/RunSpec.h"
#include "engine/common/protocol/SharedCodecs.h"
#include "engine/common/source/Program.h"
#include "engine/common/timing/StoppingRule.h"

namespace ks {

/// Where work is to be done.
struct Site {
    DeviceAddress address; ///< With NVRTC as its driver, CUDA is only compiled.
    std::string card;      ///< Devices on the same card never run kernels at the same time.
    std::string uuid;      ///< For NVML; empty if it is not NVIDIA's.
    DeviceLimits limits;

    KS_FIELDS(address, card, uuid, limits)
};

/// The worker keeps the program under its key. The reply has the binary only of a debug build.
struct Compile {
    static constexpr auto name = "compile";
    using Reply = Build;

    Site site;
    Program program;
    int queue = 0;      ///< Each queue has a compiler's process of its own; 0 also loads onto the device.
    double limit = 120; ///< Seconds.

    KS_FIELDS(site, program, queue, limit)
};

struct ListCode {
    static constexpr auto name = "list-code";
    using Reply = std::vector<GeneratedCode>;

    Site site;
    std::string program;
    bool onlyPtx = false; ///< Spares the disassembler, which is slow.

    KS_FIELDS(site, program, onlyPtx)
};

struct RunProgress {
    std::size_t run = 0;
    RunResult result;

    KS_FIELDS(run, result)
};

struct Executed {
    /// The programs and files that the worker does not hold. If there are any, nothing was run.
    std::vector<std::string> missing;
    std::vector<RunResult> results;

    KS_FIELDS(missing, results)
};

/// Executes and verifies each run, then times them, interleaved.
struct Execute {
    static constexpr auto name = "execute";
    using Reply = Executed;
    using Event = RunProgress;

    Site site;
    std::vector<RunSpec> runs;
    std::map<std::string, Bytes> files; ///< By hash: those that were not sent before.
    StoppingRule rule;
    double timeout = 10;
    bool once = false, cold = false, backToBack = false;
    bool brief = false; ///< For tuning: a wrong run is not timed, no buffer is kept, and no progress is sent.
    bool fresh = false; ///< In a driver's process that has run nothing yet.
    /// Executions after the samples whose outputs are judged too, as far as a share of the budget allows.
    int repeats = 0;
    std::optional<Frame> frame; ///< With it, the one run is neither judged nor sampled.

    KS_FIELDS(site, runs, files, rule, timeout, once, cold, backToBack, brief, fresh, repeats, frame)
};

/// Ends the compilers' processes from that queue up.
struct ReleaseQueues {
    static constexpr auto name = "release-queues";
    using Reply = std::uint64_t; ///< The machine's cores: how many queues are worth having.

    int first = 1;

    KS_FIELDS(first)
};

} // namespace ks
