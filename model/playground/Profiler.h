// While it is on, profiles each run of the current experiment, and the run that Compare holds it against.
#pragma once

#include "engine/client/instrument/Profile.h"
#include "model/playground/RunSubject.h"

#include <deque>

namespace ks {

struct ProfiledRun {
    RunSubject subject; ///< Its result has the counted bytes and flops.
    Profile profile;
};

class Profiler : public QObject {
    Q_OBJECT
public:
    Profiler(Engine& engine, const CurrentExperiment& experiment, LatestRun& latest, const History& history,
             const Preferences& preferences);

    void setOn(bool on);
    bool isOn() const { return m_on; }
    bool isWorking() const { return !m_working.empty(); }
    /// That of the shown run, or the one before while that is being made. Null if it is off.
    const ProfiledRun* shown() const { return m_shown.get(); }
    /// Null if it has not been profiled.
    std::shared_ptr<const ProfiledRun> of(const RunRecord& record, const RunResult& result) const;

signals:
    void changed();

private:
    void update();
    void start(RunSubject subject);

    LatestRun& m_latest;
    const History& m_history;
    const Preferences& m_preferences;
    bool m_on = false;
    std::string m_working; ///< The key of the subject.
    std::shared_ptr<const ProfiledRun> m_shown;
    std::deque<std::shared_ptr<const ProfiledRun>> m_kept; ///< The latest first.
    BackgroundJob m_job;
};

} // namespace ks
