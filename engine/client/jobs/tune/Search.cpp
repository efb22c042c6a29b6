#include "engine/client/jobs/tune/Search.h"

#include "engine/client/jobs/run/Dispatch.h"
#include "engine/client/jobs/tune/FirstOutputs.h"
#include "engine/client/jobs/tune/Strategy.h"
#include "engine/client/machines/Machine.h"
#include "engine/common/base/Units.h"
#include "engine/common/timing/Statistics.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <mutex>
#include <set>
#include <thread>
#include <utility>

namespace ks {
namespace {

constexpr std::size_t maxFinalists = 5;
constexpr int maxStrikes = 3, maxFinals = 8, finalRepeats = 256;
constexpr double loserMargin = 1.3, finalistMargin = 1.15; ///< Times the best so far.
constexpr double searchShare =
    0.8; ///< The share of the budget for searching. The rest is kept for timing the finalists.

bool isTimed(const RunResult& result)
{
    return result.status == RunStatus::Ok && !result.time.samples.empty();
}

class Search {
public:
    Search(Tuning& tuning, const Space& space, double seconds)
        : m_tuning(tuning),
          m_space(space),
          m_strategy(space.points(), seconds > 0),
          m_seconds(seconds),
          m_end(seconds > 0 ? timeIn(searchShare * seconds) : never())
    {
    }

    std::vector<RunResult> run()
    {
        m_standard = firstOutputs(m_tuning, m_space);
        for (std::size_t point = 0; point < m_space.points().size(); ++point) {
            if (const RunResult* kept = m_tuning.journal->find(configuration(point))) {
                ++m_tuning.resumed;
                record(point, *kept);
            }
        }
        // Configurations that a lost worker returns may arrive after the other threads have ended.
        for (m_givenBack = true; std::exchange(m_givenBack, false);) {
            std::vector<std::jthread> threads;
            for (TuningDevice& tuningDevice : m_tuning.devices) {
                for (int queue = 1; queue <= tuningDevice.queues; ++queue)
                    threads.emplace_back([this, &tuningDevice, queue] { work(tuningDevice, queue); });
            }
        }
        confirm();
        std::vector<RunResult> results;
        for (auto& [point, result] : m_results)
            results.push_back(std::move(result));
        std::ranges::stable_sort(results, {}, [](const RunResult& result) {
            return std::pair(!result.best, isTimed(result) ? result.time.median : HUGE_VAL);
        });
        return results;
    }

private:
    Configuration configuration(std::size_t point) const
    {
        return m_space.configuration(m_space.points()[point]);
    }

    Preparation prepare(std::size_t point, const Compiler& compiler)
    {
        const RunOptions& run = m_tuning.options.run;
        Preparation prepared = prepareRun(
            m_tuning.draft,
            {.config = configuration(point), .size = m_tuning.size, .seed = run.seed, .timeout = run.timeout},
            compiler);
        m_standard.expectIn(prepared);
        if (!prepared.result.error && !m_tuning.options.journalDir.empty() && !m_tuning.dataFiles.empty() &&
            prepared.spec.files != m_tuning.dataFiles)
            m_dataChanged = true;
        return prepared;
    }

    void work(TuningDevice& tuningDevice, int queue)
    {
        const Compiler compiler(tuningDevice.target, m_tuning.stop, queue);
        std::unique_lock lock(m_mutex);
        while (!tuningDevice.lost && !m_tuning.stop.stop_requested() &&
               (Clock::now() < m_end || m_started == 0)) {
            const std::optional<std::size_t> point = m_strategy.next();
            if (!point)
                return;
            ++m_started;
            lock.unlock();
            const std::optional<RunResult> result = attempt(*point, tuningDevice, compiler);
            lock.lock();
            if (!result || result->status == RunStatus::Cancelled || passOn(*point, tuningDevice, *result))
                continue;
            if (!m_dataChanged && (!tuningDevice.lost || result->status != RunStatus::DriverError))
                m_tuning.journal->add(*result);
            record(*point, *result);
        }
    }

    /// Passes the configuration to another device if this device may be at fault. That happens only once, so
    /// that a configuration which crashes every driver does not disable all devices.
    bool passOn(std::size_t point, TuningDevice& tuningDevice, const RunResult& result)
    {
        tuningDevice.strikes = result.status == RunStatus::DriverError ? tuningDevice.strikes + 1 : 0;
        if (tuningDevice.strikes == 0)
            return false;
        const bool hasOthers = std::ranges::any_of(m_tuning.devices, [&](const TuningDevice& other) {
            return &other != &tuningDevice && !other.lost;
        });
        if (tuningDevice.target.machine->state().isDown() ||
            (hasOthers && tuningDevice.strikes >= maxStrikes))
            m_tuning.lose(tuningDevice, result.error->message);
        if (!hasOthers || (!tuningDevice.lost && !m_passedOn.insert(point).second))
            return false;
        m_strategy.giveBack(point);
        return m_givenBack = true;
    }

    /// Empty if the budget ended while it waited for the device.
    std::optional<RunResult> attempt(std::size_t point, TuningDevice& tuningDevice, const Compiler& compiler)
    {
        const auto again = [&](std::size_t) { return prepare(point, compiler); };
        std::shared_lock compiling(tuningDevice.cores, std::defer_lock);
        if (compiler.site().limits.sharesHostMemory)
            compiling.lock();
        Preparation prepared = again(0);
        if (compiling)
            compiling.unlock();

        // A run waits here while the budget or the time to beat may change meanwhile. Otherwise it waits in
        // the worker, which then has the next request at hand when one ends.
        std::unique_lock running(tuningDevice.cores, std::defer_lock);
        if (compiler.site().limits.sharesHostMemory || m_seconds > 0 || m_bestTime == 0)
            running.lock();
        Execute request = executeRequest(m_tuning.options.run);
        request.brief = true;
        request.repeats = 0;
        request.rule = {std::min(request.rule.budget, 0.1), std::max(request.rule.precision, 0.02),
                        loserMargin * m_bestTime, point == 0 && m_seconds == 0};
        if (Clock::now() > m_end && m_bestTime > 0)
            return std::nullopt;
        RunResult result = dispatch({std::move(prepared)}, request, compiler, again).at(0);
        if (isTimed(result) && (m_bestTime == 0 || result.time.median < m_bestTime))
            m_bestTime = result.time.median;
        return result;
    }

    void record(std::size_t point, const RunResult& result)
    {
        m_strategy.report(point, isTimed(result) ? std::optional(result.time.median) : std::nullopt);
        m_results[point] = result;
        ++m_tuning.progress.done;
        if (m_tuning.observer.result)
            m_tuning.observer.result(result);
        m_tuning.report(Activity::Searching);
    }

    /// The fastest first.
    std::vector<std::size_t> ranking() const
    {
        std::vector<std::size_t> points;
        for (const auto& [point, result] : m_results) {
            if (isTimed(result))
                points.push_back(point);
        }
        std::ranges::sort(points, {}, [&](std::size_t point) { return m_results.at(point).time.median; });
        return points;
    }

    /// The best of many measurements is biased by noise, so the finalists are timed again, interleaved, in a
    /// new process. One that fails there is out, and if all do, the next fastest have their turn.
    void confirm()
    {
        for (int round = 0; round < maxFinals; ++round) {
            std::vector<std::size_t> finalists = ranking();
            if (finalists.empty())
                return;
            const double best = m_results[finalists[0]].time.median;
            std::erase_if(finalists, [&](std::size_t point) {
                return m_results[point].time.minimum > finalistMargin * best;
            });
            finalists.resize(std::min(finalists.size(), maxFinalists));
            const bool retimed = !m_tuning.stop.stop_requested() && retime(finalists);
            std::erase_if(finalists, [&](std::size_t point) { return !isTimed(m_results[point]); });
            if (!finalists.empty())
                return crown(finalists, retimed);
        }
    }

    void crown(std::vector<std::size_t> finalists, bool retimed)
    {
        const bool hasDefault = m_results.contains(0) && isTimed(m_results[0]);

        std::ranges::sort(finalists, {}, [&](std::size_t point) { return m_results[point].time.median; });

        for (const std::size_t point : finalists)
            m_results[point].best =
                !compareTimings(m_results[finalists[0]].time, m_results[point].time, retimed).measurable;
        for (const std::size_t point : hasDefault ? finalists : std::vector<std::size_t>()) {
            if (point != 0)
                m_results[point].speedup = compareTimings(
                    m_results[0].time, m_results[point].time,
                    retimed && m_results[0].time.samples.size() == m_results[point].time.samples.size());
        }
        if (m_tuning.observer.conclusion && hasDefault && m_results.size() > 1)
            m_tuning.observer.conclusion(conclusionFor(m_results[finalists[0]]));
    }

    std::string conclusionFor(const RunResult& winner) const
    {
        const std::string first = describe(m_results.at(0).config);
        return winner.speedup && winner.speedup->measurable
                   ? concat(describe(winner.config), " is ", significantText(winner.speedup->ratio),
                            "× as fast as ", first, ", which a run uses now.")
                   : concat("Nothing is measurably faster than ", first, ", which a run uses now.");
    }

    bool retime(std::vector<std::size_t> points)
    {
        m_tuning.report(Activity::Confirming);
        // The default takes part too, to measure the gain by, unless it would take most of the time.
        if (m_results.contains(0) && isTimed(m_results[0]) && std::ranges::count(points, 0) == 0 &&
            m_results[0].time.median < std::max(5 * m_results[points[0]].time.median, 1e7))
            points.push_back(0);
        while (TuningDevice* tuningDevice = m_tuning.firstLive()) {
            if (retimeOn(*tuningDevice, points))
                return true;
            const LinkState link = tuningDevice->target.machine->state();
            if (!link.isDown())
                break;
            m_tuning.lose(*tuningDevice, link.text);
        }
        return false;
    }

    bool retimeOn(const TuningDevice& tuningDevice, const std::vector<std::size_t>& points)
    {
        const Compiler compiler(tuningDevice.target, m_tuning.stop, 1);
        const auto again = [&](std::size_t k) { return prepare(points[k], compiler); };
        std::vector<Preparation> runs;
        for (std::size_t k = 0; k < points.size(); ++k)
            runs.push_back(again(k));
        Execute request = executeRequest(m_tuning.options.run);
        request.brief = request.fresh = true;
        request.repeats = finalRepeats;
        request.rule.decisive = m_seconds == 0;
        request.rule.precision /= 2;
        if (m_seconds > 0)
            request.rule.budget = std::min(request.rule.budget, (1 - searchShare) * m_seconds / 2);
        std::vector<RunResult> results = dispatch(std::move(runs), request, compiler, again);
        if (m_tuning.stop.stop_requested() || tuningDevice.target.machine->state().isDown())
            return false;
        for (std::size_t k = 0; k < points.size(); ++k)
            m_results[points[k]] = std::move(results[k]);
        return true;
    }

    Tuning& m_tuning;
    const Space& m_space;
    Strategy m_strategy;
    double m_seconds;
    Clock::time_point m_end;
    std::mutex m_mutex;
    std::map<std::size_t, RunResult> m_results;
    std::atomic<double> m_bestTime = 0;
    PeerOutputs m_standard;
    std::atomic<bool> m_dataChanged = false; ///< Since the journal was opened, which then gets nothing more.
    std::size_t m_started = 0;
    std::set<std::size_t> m_passedOn;
    bool m_givenBack = false;
};

} // namespace

std::vector<RunResult> searchProblemSize(Tuning& tuning, const Space& space, double seconds)
{
    return Search(tuning, space, seconds).run();
}

} // namespace ks
