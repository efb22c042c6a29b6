#include "model/playground/Profiler.h"

#include "engine/client/jobs/profile/HardwareCounters.h"
#include "engine/client/jobs/profile/Profiling.h"

namespace ks {
namespace {

constexpr std::size_t maxProfiles = 64;

} // namespace

Profiler::Profiler(Engine& engine, const CurrentExperiment& experiment, LatestRun& latest,
                   const History& history, const Preferences& preferences)
    : m_latest(latest), m_history(history), m_preferences(preferences), m_job(engine)
{
    connect(&latest, &LatestRun::ready, this, &Profiler::update);
    connect(&history, &History::shownChanged, this, [this] {
        if (m_history.shown() && m_history.shown()->number > 0)
            update();
    });
    connect(&experiment, &CurrentExperiment::switched, this, [this] { setOn(false); });
}

void Profiler::setOn(bool on)
{
    m_on = on;
    if (on) {
        m_latest.request();
    } else {
        m_job.stop();
        m_working.clear();
        m_shown.reset();
    }
    emit changed();
}

std::shared_ptr<const ProfiledRun> Profiler::of(const RunRecord& record, const RunResult& result) const
{
    const auto found = std::ranges::find(m_kept, subjectKey(record, result),
                                         [](const auto& run) { return run->subject.key; });
    return found == m_kept.end() ? nullptr : *found;
}

void Profiler::update()
{
    const RecordPointer& record = m_history.shown();
    if (!m_on || isWorking() || !record || record->kind == RunRecord::Kind::Preview ||
        !hasRun(*m_history.shownResult()))
        return;
    const RunResult& result = *m_history.shownResult();
    const RecordPointer reference = m_history.reference();
    const auto known = of(*record, result);
    m_shown = known ? known : m_shown;
    if (auto subject = known ? std::nullopt : subjectOf(*record, result, record->targets)) {
        start(std::move(*subject));
    } else if (!known) {
        m_shown.reset();
    } else if (reference && reference == m_history.baseline()) {
        // An earlier run is profiled from its own text.
        const RunResult& before = counterpartIn(*reference, result);
        if (auto earlier = hasRun(before) && !of(*reference, before)
                               ? subjectOf(*reference, before, record->targets)
                               : std::nullopt)
            start(std::move(*earlier));
    }
    emit changed();
}

/// The counts are shown at once, and the slower hardware counters follow unless Live is on.
void Profiler::start(RunSubject subject)
{
    m_working = subject.key;
    const bool withCounters = hasHardwareCounters(subject.target) && !m_latest.isLive();
    m_job.start([this, subject = std::move(subject), withCounters,
                 options = m_preferences.runOptions()](const std::stop_token& stop) {
        auto run = std::make_shared<ProfiledRun>(
            ProfiledRun{subject, profileRun(subject.target, subject.draft, options, subject.result, stop)});
        applyCounts(run->profile, run->subject.result);
        if (withCounters) {
            m_job.post([this, early = std::make_shared<const ProfiledRun>(*run)] {
                if (m_on && m_history.shown() &&
                    subjectKey(*m_history.shown(), *m_history.shownResult()) == early->subject.key)
                    m_shown = early;
                emit changed();
            });
            addHardwareCounters(run->profile, subject.target, subject.draft, options, subject.result, stop);
        }
        return [this, run] {
            m_working.clear();
            m_kept.push_front(run);
            m_kept.resize(std::min(m_kept.size(), maxProfiles));
            update();
            emit changed();
        };
    });
}

} // namespace ks
