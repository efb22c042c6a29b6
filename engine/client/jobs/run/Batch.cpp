#include "engine/client/jobs/run/Batch.h"

#include "engine/client/jobs/run/Vary.h"
#include "engine/common/timing/Statistics.h"

namespace ks {

void runBatch(const Batch& batch, const Draft& draft, RunOptions options, const std::stop_token& stop,
              const std::function<void(const Target&, RunResult)>& take, const RunObserver& observer)
{
    std::map<std::string, Timing> firstTimes; // by configuration
    const auto run = [&](const Target& target, const Draft& chosen) {
        // First, so that no verdict is shown that they would overturn.
        const std::vector<Variation> variations = varySizes(target, chosen, options, stop, observer);
        RunObserver watching = observer;
        if (observer.progress && !variations.empty())
            watching.progress = [&](RunResult partial) {
                addVariations(partial, variations);
                observer.progress(partial);
            };
        RunResult result = batch.baseline
                               ? runBesideBaseline(target, *batch.baseline, chosen, options, stop).at(1)
                               : runExperiment(target, chosen, options, stop, watching);
        addVariations(result, variations);
        return result;
    };
    const auto finish = [&](const Target& target, RunResult result) {
        const std::string config = describe(result.config);
        if (!result.error && &target == &batch.targets.front())
            firstTimes[config] = result.time;
        else if (result.status == RunStatus::Ok && !result.speedup && firstTimes.contains(config))
            result.speedup = compareTimings(firstTimes[config], result.time);
        take(target, std::move(result));
    };
    for (const Target& target : batch.targets) {
        for (const Configuration& problemSize : batch.problemSizes) {
            options.config = problemSize;
            RunResult result = run(target, draft);
            const std::vector<std::string> kernels = result.kernelChoices;
            const std::size_t count = batch.baseline ? 0 : std::min(kernels.size(), batch.maxKernels);
            if (count == 0)
                finish(target, std::move(result));
            for (std::size_t k = 0; k < count && !stop.stop_requested(); ++k) {
                Draft single = draft;
                single.experiment.launches.resize(1);
                single.experiment.launches[0].kernel = kernels[k];
                RunResult own = run(target, single);
                own.config.push_back({"kernel", {kernels[k]}});
                finish(target, std::move(own));
            }
            if (stop.stop_requested())
                return;
        }
    }
}

} // namespace ks
