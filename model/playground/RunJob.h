// The blocking work behind Run, A/B and Tune, which reports its progress as records that grow.
#pragma once

#include "engine/client/jobs/tune/Tune.h"
#include "model/results/RunRecord.h"

namespace ks {

struct RunJob {
    RunRecord record; ///< With no results yet.
    Draft draft;
    RunOptions options;
    bool firstOnly = false; ///< One device and one problem size, as Live wants.
    RecordPointer baseline; ///< Of a comparison.
    double tuningBudget = 0;
};

/// Called on the job's thread.
struct JobObserver {
    std::function<void(Activity)> phase;
    std::function<void(RunRecord)> partial; ///< The first at once, then a few times a second.
    std::function<void(const TuneProgress&)> progress;
    std::function<void(Activity, double)> share;
};

/// Never throws. The record has at least one result.
RunRecord performJob(RunJob job, const std::stop_token& stop, const JobObserver& observer);

RunResult failedResult(const Error& error);

} // namespace ks
