#include "engine/tune/Search.h"

#include "engine/Machine.h"
#include "engine/core/timing/Statistics.h"
#include "engine/core/tune/Strategy.h"
#include "engine/run/Dispatch.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <mutex>
#include <set>
#include <thread>
#include <utility>

namespace ks {
namespace {

constexpr std::size_t mostFinalists = 5;
constexpr int mostStrikes = 3;
constexpr double loserMargin = 1.3, finalistMargin = 1.15; ///< Times the best so far.
constexpr double searchShare = 0.8;                        ///< Of a budget; the rest is the finalists'.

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
        for (std::size_t point = 0; point < m_space.points().size(); ++point) {
            if (const RunResult* kept = m_tuning.journal->find(configuration(point))) {
                ++m_tuning.resumed;
                record(point, *kept);
            }
        }
        // A share that a lost worker gave back may come after the others have ended.
        for (m_givenBack = true; std::exchange(m_givenBack, false);) {
            std::vector<std::jthread> threads;
            for (Station& station : m_tuning.stations) {
                for (int lane = 1; lane <= station.lanes; ++lane)
                    threads.emplace_back([this, &station, lane] { work(station, lane); });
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

    void work(Station& station, int lane)
    {
        const Compiler compiler(station.target, m_tuning.stop, lane);
        std::unique_lock lock(m_mutex);
        while (!station.lost && !m_tuning.stop.stop_requested() && (Clock::now() < m_end || m_started == 0)) {
            const std::optional<std::size_t> point = m_strategy.next();
            if (!point)
                return;
            ++m_started;
            lock.unlock();
            const std::optional<RunResult> result = attempt(*point, station, compiler);
            lock.lock();
            if (!result || result->status == RunStatus::Cancelled || passOn(*point, station, *result))
                continue;
            if (!station.lost || result->status != RunStatus::DriverError)
                m_tuning.journal->add(*result);
            record(*point, *result);
        }
    }

    /// Gives the point to another device, if the fault may be this one's. A point goes round once only, so
    /// that one which crashes every driver does not put them all out.
    bool passOn(std::size_t point, Station& station, const RunResult& result)
    {
        station.strikes = result.status == RunStatus::DriverError ? station.strikes + 1 : 0;
        if (station.strikes == 0)
            return false;
        const bool hasOthers = std::ranges::any_of(
            m_tuning.stations, [&](const Station& other) { return &other != &station && !other.lost; });
        if (station.target.machine->state().isDown() || (hasOthers && station.strikes >= mostStrikes))
            m_tuning.lose(station, result.error->message);
        if (!hasOthers || (!station.lost && !m_passedOn.insert(point).second))
            return false;
        m_strategy.giveBack(point);
        return m_givenBack = true;
    }

    /// Empty if the budget ended while it waited for the device.
    std::optional<RunResult> attempt(std::size_t point, Station& station, const Compiler& compiler)
    {
        const auto prepare = [&](std::size_t) {
            return prepareRun(m_tuning.draft, {configuration(point)}, compiler);
        };
        std::shared_lock compiling(station.cores, std::defer_lock);
        if (compiler.site().limits.sharesHostMemory)
            compiling.lock();
        Preparation prepared = prepare(0);
        if (compiling)
            compiling.unlock();

        // A run waits here while the budget or the time to beat may change meanwhile. Otherwise it waits in
        // the worker, which then has the next request at hand when one ends.
        std::unique_lock running(station.cores, std::defer_lock);
        if (compiler.site().limits.sharesHostMemory || m_seconds > 0 || m_bestTime == 0)
            running.lock();
        Execute request = executeRequest(m_tuning.options.run);
        request.brief = true;
        request.rule = {std::min(request.rule.budget, 0.1), std::max(request.rule.precision, 0.02),
                        loserMargin * m_bestTime};
        if (Clock::now() > m_end && m_bestTime > 0)
            return std::nullopt;
        RunResult result = dispatch({std::move(prepared)}, request, compiler, prepare).at(0);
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
        m_tuning.report("searching");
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

    /// The best of many is partly the luckiest, so the finalists are timed again, in turns, in a new process.
    void confirm()
    {
        std::vector<std::size_t> finalists = ranking();
        if (finalists.empty())
            return;
        const double best = m_results[finalists[0]].time.median;
        std::erase_if(finalists, [&](std::size_t point) {
            return m_results[point].time.minimum > finalistMargin * best;
        });
        finalists.resize(std::min(finalists.size(), mostFinalists));
        const bool retimed = !m_tuning.stop.stop_requested() && retime(finalists);
        const bool hasDefault = m_results.contains(0) && isTimed(m_results[0]);

        const std::vector<std::size_t> all = ranking();
        std::erase_if(finalists, [&](std::size_t point) { return !isTimed(m_results[point]); });
        std::ranges::sort(finalists, {}, [&](std::size_t point) { return m_results[point].time.median; });
        if (finalists.empty() && !all.empty())
            finalists = {all[0]};
        for (const std::size_t point : finalists)
            m_results[point].best =
                !compareTimings(m_results[finalists[0]].time, m_results[point].time, retimed).measurable;
        for (const std::size_t point : hasDefault ? finalists : std::vector<std::size_t>()) {
            if (point != 0)
                m_results[point].speedup = compareTimings(
                    m_results[0].time, m_results[point].time,
                    retimed && m_results[0].time.samples.size() == m_results[point].time.samples.size());
        }
    }

    bool retime(std::vector<std::size_t> points)
    {
        m_tuning.report("confirming");
        // The default takes part too, to measure the gain by, unless it would take most of the time.
        if (m_results.contains(0) && isTimed(m_results[0]) && std::ranges::count(points, 0) == 0 &&
            m_results[0].time.median < std::max(5 * m_results[points[0]].time.median, 1e7))
            points.push_back(0);
        while (Station* station = m_tuning.firstLive()) {
            if (retimeOn(*station, points))
                return true;
            const LinkState link = station->target.machine->state();
            if (!link.isDown())
                break;
            m_tuning.lose(*station, link.text);
        }
        return false;
    }

    bool retimeOn(const Station& station, const std::vector<std::size_t>& points)
    {
        const Compiler compiler(station.target, m_tuning.stop, 1);
        const auto prepare = [&](std::size_t k) {
            return prepareRun(m_tuning.draft, {configuration(points[k])}, compiler);
        };
        std::vector<Preparation> runs;
        for (std::size_t k = 0; k < points.size(); ++k)
            runs.push_back(prepare(k));
        Execute request = executeRequest(m_tuning.options.run);
        request.brief = request.fresh = true;
        request.rule.precision /= 2;
        if (m_seconds > 0)
            request.rule.budget = std::min(request.rule.budget, (1 - searchShare) * m_seconds / 2);
        std::vector<RunResult> results = dispatch(std::move(runs), request, compiler, prepare);
        if (std::ranges::none_of(results, isTimed) || station.target.machine->state().isDown())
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
    std::size_t m_started = 0;
    std::set<std::size_t> m_passedOn;
    bool m_givenBack = false;
};

} // namespace

std::vector<RunResult> searchProblem(Tuning& tuning, const Space& space, double seconds)
{
    return Search(tuning, space, seconds).run();
}

} // namespace ks
