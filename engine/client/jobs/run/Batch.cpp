#include "engine/client/jobs/run/Batch.h"

#include "engine/common/timing/Statistics.h"

namespace ks {

void runBatch(const Batch& batch, const Draft& draft, RunOptions options, const std::stop_token& stop,
              const std::function<void(const Target&, RunResult)>& take, const RunObserver& observer)
{
    std::vector<std::optional<Timing>> firstTimes(batch.problemSizes.size());
    for (const Target& target : batch.targets) {
        for (std::size_t k = 0; k < firstTimes.size(); ++k) {
            options.config = batch.problemSizes[k];
            RunResult result = batch.baseline
                                   ? runBesideBaseline(target, *batch.baseline, draft, options, stop).at(1)
                                   : runExperiment(target, draft, options, stop, observer);
            if (!result.error && &target == &batch.targets.front())
                firstTimes[k] = result.time;
            else if (!result.error && !result.speedup && firstTimes[k])
                result.speedup = compareTimings(*firstTimes[k], result.time);
            take(target, std::move(result));
            if (stop.stop_requested())
                return;
        }
    }
}

} // namespace ks
