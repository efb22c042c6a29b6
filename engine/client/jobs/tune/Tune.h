// Searches for the fastest correct configuration of each problem size. Blocks: call it inside an Engine job.
#pragma once

#include "engine/client/jobs/run/Run.h"

namespace ks {

struct TuneOptions {
    RunOptions run;
    double budget = 0;      ///< Seconds for the whole search; 0 tries every configuration.
    std::string journalDir; ///< Where a search keeps its results until it ends, to resume from; may be empty.
    bool restart = false;   ///< Forgets what an interrupted search has left there.
};

struct TuneProgress {
    std::uint64_t done = 0, total = 0;
    double secondsLeft = 0;
    Activity phase = Activity::Searching;
};

/// Called one at a time, on any thread. Each may be empty.
struct TuneObserver {
    std::function<void(const RunResult&)> result;
    std::function<void(const TuneProgress&)> progress;
    std::function<void(const std::string&)> warning;
    /// For each problem size: "TILE=32 is 1.21× as fast as TILE=16, which a run uses now."
    std::function<void(const std::string&)> conclusion;
    std::function<void(const std::vector<Target>&)> groupStarted;
    std::function<void(const std::vector<Target>&, const std::vector<RunResult>&)> groupEnded;
    /// With all results, for storing them. The journals are deleted only if this returns, the search is
    /// complete and it has a winner.
    std::function<void(const std::vector<RunResult>&)> ended;
};

/// Sorts targets into groups of identical devices. A card that two launchers reach is taken once.
std::vector<std::vector<Target>> identicalDevices(const std::vector<Target>& targets);

/// One result for each configuration that was tried. Winners are marked `best`; several for one problem size
/// are a tie, and the fastest of them comes first. Identical devices share a search, and each such group has
/// its own search and winners. After a stop, or once every link is lost, it returns what it has. Fails only
/// if the search cannot start.
std::vector<RunResult> tuneExperiment(const std::vector<Target>& targets, const Draft& draft,
                                      TuneOptions options, const std::stop_token& stop,
                                      const TuneObserver& observer = {});

} // namespace ks
