// Runs the current experiment when asked, or with Live on, whenever it changes.
#pragma once

#include "model/Preferences.h"
#include "model/playground/DeviceChoice.h"
#include "model/playground/RunJob.h"
#include "model/results/History.h"

#include <QElapsedTimer>

namespace ks {

/// One job runs at a time, and at most one waits; a newer request replaces it.
class Runner : public QObject {
    Q_OBJECT
public:
    Runner(Engine& engine, const CurrentExperiment& experiment, const DeviceChoice& devices, History& history,
           const Preferences& preferences);

    void run();
    /// Runs, and verifies at awkward values of that size too.
    void vary(const std::string& name);
    /// The whole numbers of the experiment that are stated outright.
    std::vector<std::string> variableSizes() const;
    /// Times the current text interleaved with that file, or else with the baseline's text.
    void compare(const std::string& candidate = {});
    /// Seconds; 0 tries every configuration.
    void tune(double budget);
    void stop();

    /// It goes off when another experiment becomes current: opening a file never runs it.
    void setLive(bool live);
    bool isLive() const { return m_live; }
    /// While a value is dragged, Live executes once for each change and times nothing.
    void setDragging(bool dragging);

    bool isBusy() const { return m_running || m_waiting; }
    bool isTuning() const { return m_running && m_running->kind == RunRecord::Kind::Tuning; }
    /// Busy, and nothing of that run can be shown yet.
    bool isStarting() const { return m_waiting || (m_running && !m_hasShown); }
    Activity phase() const { return m_phase; }
    /// Of the buffer that is being filled or verified; 0 unless that takes long.
    double share() const { return m_share; }
    const TuneProgress& progress() const { return m_progress; }
    /// The latest attempt, if it ended with no outcome; the last good run is then still shown.
    const std::optional<RunResult>& failure() const { return m_failure; }
    /// Whether nothing was edited since the latest attempt began.
    bool isUpToDate() const { return m_upToDate; }
    void forgetFailure();

signals:
    void stateChanged();
    void requested();
    void finished(const ks::RunRecord& record);

protected:
    void customEvent(QEvent* event) override;

private:
    struct Request {
        RunRecord::Kind kind = RunRecord::Kind::Run;
        bool live = false;
        double tuningBudget = 0;
        std::string candidate;
        std::vector<std::string> vary;
    };

    void request(const Request& request);
    void onEdit();
    void runEdit();
    void hurry();
    void startWaiting();
    RunJob prepare(const Request& request) const;
    void showPartial(RunRecord record);
    void finish(RunRecord record);
    void warm();

    const CurrentExperiment& m_experiment;
    const DeviceChoice& m_devices;
    History& m_history;
    const Preferences& m_preferences;
    std::optional<Request> m_running, m_waiting;
    bool m_live = false, m_dragging = false;
    bool m_hasShown = false, m_upToDate = false, m_abandoned = false;
    Activity m_phase = Activity::Waiting;
    TuneProgress m_progress;
    double m_share = 0;
    std::optional<RunResult> m_failure;
    std::optional<Target> m_warm;
    QElapsedTimer m_sinceEdit;
    QTimer m_typingPause, m_grace;
    BackgroundJob m_warmer, m_job;
};

} // namespace ks
