#include "engine/worker/execution/Sampling.h"

#include "engine/common/base/Clock.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "engine/common/timing/Statistics.h"

#include <algorithm>
#include <numeric>

namespace ks {
namespace {

/// In seconds. A GPU's clocks need some milliseconds of work to rise; in a tuning they are up already.
constexpr double warmUp = 0.03, briefWarmUp = 0.001, batchTime = 0.04, progressPause = 0.1;

void absorb(RunResult& result, const Samples::Series& series, std::vector<double>& waits)
{
    const std::size_t slotCount = result.launches.size();
    std::vector<double> totals = waits.empty() ? std::vector<double>() : result.time.samples;
    for (std::size_t slot = 0; slot < slotCount; ++slot) {
        std::vector<double> times =
            waits.empty() ? std::vector<double>() : result.launches[slot].time.samples;
        for (std::size_t at = slot; at < series.times.size(); at += slotCount)
            times.push_back(series.times[at]);
        result.launches[slot].time = summarize(std::move(times));
    }
    for (std::size_t at = 0; at + slotCount <= series.times.size(); at += slotCount)
        totals.push_back(std::reduce(&series.times[at], &series.times[at] + slotCount));
    result.time = summarize(std::move(totals));
    waits.insert(waits.end(), series.waits.begin(), series.waits.end());
}

bool isCold(const Sequence& sequence)
{
    return std::ranges::any_of(sequence.steps, [](const Step& step) {
        return std::holds_alternative<Launch>(step) && std::get<Launch>(step).cold;
    });
}

} // namespace

void sampleExecutions(const std::vector<Execution*>& executions, const Execute& request, DeviceLease& device,
                      const std::function<void()>& progress)
{
    TakeSamples batch{.seconds = std::min(batchTime, request.rule.budget),
                      .maxRounds = request.brief ? 3U : 200U};
    batch.emptyLaunch = !request.brief;
    double slowest = 0;
    for (Execution* execution : executions) {
        batch.sequences.push_back(execution->sequence());
        execution->result().cold = isCold(execution->sequence());
        slowest = std::max(slowest, execution->result().time.median / 1e9);
    }
    // A slow kernel needs no warm-up beyond its first execution.
    batch.warmUp = slowest > warmUp ? 0 : std::min(request.brief ? briefWarmUp : warmUp, request.rule.budget);
    device.stage();

    std::vector<std::vector<double>> waits(executions.size());
    Samples samples;
    const Stopwatch spent;
    std::optional<Stopwatch> sinceProgress;
    for (bool running = true; running; batch.warmUp = 0) {
        samples = device.takeSamples(batch);
        running = false;
        for (std::size_t k = 0; k < executions.size(); ++k) {
            RunResult& result = executions[k]->result();
            absorb(result, samples.series.at(k), waits[k]);
            result.method = samples.method;
            result.overheads.timer = samples.timerOverhead;
            result.overheads.emptyLaunch = samples.emptyLaunch;
            running = running || request.rule.decide(result.time, spent.seconds()) == Timing::Ending::Running;
        }
        if (waits[0].empty() && spent.seconds() > request.rule.budget + 5 * slowest + 5)
            fail(Cause::Driver, "the driver's timer gave no valid sample");
        batch.maxRounds = std::max<std::uint64_t>(waits[0].size(), 20);
        if (running && (!sinceProgress || sinceProgress->seconds() > progressPause)) {
            progress();
            sinceProgress.emplace();
        }
    }

    for (std::size_t k = 0; k < executions.size(); ++k) {
        RunResult& result = executions[k]->result();
        result.time.ending = request.rule.decide(result.time, spent.seconds());
        for (LaunchResult& launch : result.launches)
            launch.time.ending = result.time.ending;
        result.overheads.launch = result.cold ? 0 : std::max(median(waits[k]), 0.0);
        double launches = 0;
        for (const LaunchResult& launch : result.launches)
            launches += static_cast<double>(launch.passes);
        if (samples.emptyLaunch && *samples.emptyLaunch * launches > result.time.median / 2)
            result.warnings.push_back(concat("an empty kernel reads ", durationText(*samples.emptyLaunch),
                                             " with this driver, so most of the time is the cost of "
                                             "launching; give the kernel more work"));
        for (std::string& doubt : doubtsAbout(result.time, samples.resolution))
            result.warnings.push_back(std::move(doubt));
    }
    // The last sample is still on the device, unless another run has used the same buffers since.
    if (executions.size() == 1)
        executions[0]->attempt([&] { executions[0]->judgeAgain(); });
    if (executions[0]->result().error)
        return;
    if (request.backToBack) {
        batch.maxRounds = 1;
        batch.backToBack = true;
        samples = device.takeSamples(batch);
        for (std::size_t k = 0; k < executions.size(); ++k)
            executions[k]->result().overheads.backToBack = samples.series.at(k).backToBack;
    }
}

} // namespace ks
