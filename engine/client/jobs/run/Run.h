// Builds, executes, verifies and times an experiment. These calls block: make them inside an Engine job.
#pragma once

#include "engine/client/arguments/sizes/ProblemSize.h"
#include "engine/client/machines/Target.h"
#include "engine/common/plan/Frame.h"
#include "engine/common/plan/RunResult.h"
#include "engine/common/protocol/Activity.h"

#include <functional>
#include <stop_token>

namespace ks {

struct RunOptions {
    Configuration config;          ///< A name that it lacks takes its first value.
    bool once = false;             ///< One plain execution, verified and not sampled.
    double timeout = 10;           ///< Seconds for one execution.
    double budget = 1;             ///< Seconds for sampling.
    double precision = 0.01;       ///< Sampling ends when the median's interval is within this fraction.
    bool cold = false;             ///< Flush the cache before each sample, whatever the launches say.
    bool backToBack = false;       ///< Also measure the rate of launches queued with no wait between.
    std::optional<Target> against; ///< Expect what the same experiment gives on this device.
    ProblemSize size;              ///< For sizes that are guessed; by default they are chosen.
    std::vector<std::string> vary; ///< Sizes to verify at awkward values too.
    std::uint64_t seed = 0;        ///< Any but 0 gives other random data.
    bool poison = false;           ///< As in RunSpec.
    std::optional<Frame> frame;    ///< As in Execute.
    bool brief = false;            ///< As in Execute.
};

/// Called on the job's thread. Each may be empty.
struct RunObserver {
    std::function<void(Activity)> phase;
    std::function<void(const RunResult&)> progress; ///< After the first execution, and as samples come.
    std::function<void(Activity, double)> share;    ///< Of a buffer, while filling or verifying takes long.
};

/// Never throws: whatever goes wrong is in the result.
RunResult runExperiment(const Target& target, const Draft& draft, const RunOptions& options,
                        const std::stop_token& stop, const RunObserver& observer = {});

/// Runs several drafts on one device and takes their samples, interleaved. Each result after the first has
/// its speedup over the first.
std::vector<RunResult> runInterleaved(const Target& target, const std::vector<Draft>& drafts,
                                      const RunOptions& options, const std::stop_token& stop);

/// The baseline's result and then the draft's, sampled interleaved. Fails if the baseline cannot run.
std::vector<RunResult> runBesideBaseline(const Target& target, const Draft& baseline, const Draft& draft,
                                         const RunOptions& options, const std::stop_token& stop);

/// Starts the device's driver and compiler, so that the first run does not pay for it. Never throws.
void warmUp(const Target& target, const std::stop_token& stop);

} // namespace ks
