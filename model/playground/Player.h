// Plays the current experiment as an animation, whose state stays on the device from frame to frame.
#pragma once

#include "model/playground/Runner.h"

namespace ks {

/// Each frame is shown as a run that is not kept. A text that does not run leaves the last good one playing.
class Player : public QObject {
    Q_OBJECT
public:
    Player(Engine& engine, const CurrentExperiment& experiment, const DeviceChoice& devices, History& history,
           Runner& runner, const Preferences& preferences);

    /// The experiment has a loop, or uses `time` or the mouse.
    bool canPlay() const;
    bool isPlaying() const { return m_playing; }
    void setPlaying(bool playing);
    /// Pauses, and ends a frame that takes long.
    void stop();
    void step();
    /// Back to the first contents; it then shows the first frame.
    void reset();
    void setPassesPerFrame(std::uint64_t passes) { m_frame.passes = passes; }
    void setMouse(QPoint pixel, bool down);

    /// Over the last half second; 0 unless it plays.
    double framesPerSecond() const { return m_playing ? m_rate : 0; }
    /// Why the text as it stands is not what plays.
    const std::optional<Error>& error() const { return m_error; }

signals:
    void stateChanged();

private:
    void takeText();
    void startFrame();
    void finishFrame(RunRecord record, bool isOfNewText);

    const CurrentExperiment& m_experiment;
    const DeviceChoice& m_devices;
    History& m_history;
    Runner& m_runner;
    const Preferences& m_preferences;
    Frame m_frame;
    std::optional<RunJob> m_good, m_new; ///< With the text that last ran, and one that has not been tried.
    std::optional<Error> m_error;
    bool m_playing = false, m_working = false, m_owesFrame = false;
    double m_rate = 0, m_due = 0;
    int m_counted = 0;
    QElapsedTimer m_clock, m_sinceFrame, m_sinceCount;
    QTimer m_next, m_typingPause;
    BackgroundJob m_job;
};

} // namespace ks
