#include "model/playground/Player.h"

#include "engine/common/plan/Configurations.h"
#include "engine/common/plan/Names.h"

#include <QDateTime>
#include <QPoint>

namespace ks {
namespace {

constexpr double frameSeconds = 1.0 / 60;
constexpr int pauseInSource = 250; // ms; a compile holds the frames up, so it waits for the typing to rest

double secondsOn(const QElapsedTimer& timer)
{
    return static_cast<double>(timer.nsecsElapsed()) / 1e9;
}

} // namespace

Player::Player(Engine& engine, const CurrentExperiment& experiment, const DeviceChoice& devices,
               History& history, Runner& runner, const Preferences& preferences)
    : m_experiment(experiment),
      m_devices(devices),
      m_history(history),
      m_runner(runner),
      m_preferences(preferences),
      m_job(engine)
{
    m_clock.start();
    m_next.setSingleShot(true);
    m_next.setTimerType(Qt::PreciseTimer);
    m_typingPause.setSingleShot(true);
    connect(&m_next, &QTimer::timeout, this, &Player::startFrame);
    connect(&m_typingPause, &QTimer::timeout, this, &Player::takeText);
    connect(&experiment, &CurrentExperiment::edited, this, [this] {
        if (m_playing) {
            std::map<std::string, std::string> sources = m_experiment.texts();
            sources.erase(m_experiment.document()->path());
            const bool isKnown = m_good && std::ranges::includes(m_good->record.texts, sources);
            m_typingPause.start(isKnown ? 0 : pauseInSource);
        }
        emit stateChanged();
    });
    connect(&experiment, &CurrentExperiment::switched, this, [this] {
        m_frame = {m_frame.animation + 1};
        m_good = m_new = std::nullopt;
        m_error.reset();
        stop();
    });
    connect(&devices, &DeviceChoice::changed, this, [this] {
        if (m_playing || m_owesFrame)
            takeText();
    });
    // A run takes the device's buffers.
    connect(&runner, &Runner::requested, this, [this] {
        m_frame.inputs.time = 0;
        m_error.reset();
        m_owesFrame = false;
        setPlaying(false);
    });
}

bool Player::canPlay() const
{
    const std::optional<Experiment>& experiment = m_experiment.experiment();
    return experiment && (experiment->loop || usesInputs(*experiment));
}

void Player::setPlaying(bool playing)
{
    if (playing) {
        step();
        m_rate = m_counted = 0;
        m_due = secondsOn(m_clock);
        m_sinceCount.invalidate();
    } else {
        m_next.stop();
        m_typingPause.stop();
    }
    m_playing = playing;
    m_sinceFrame.start();
    emit stateChanged();
}

void Player::stop()
{
    m_owesFrame = false;
    m_job.stop();
    setPlaying(false);
}

void Player::step()
{
    m_runner.stop();
    m_runner.setLive(false);
    m_playing = false;
    m_owesFrame = true;
    takeText();
}

void Player::reset()
{
    ++m_frame.animation;
    m_frame.inputs.time = 0;
    if (!m_playing)
        step();
}

void Player::setMouse(QPoint pixel, bool down)
{
    m_frame.inputs = {m_frame.inputs.time, pixel.x(), pixel.y(), down};
}

void Player::takeText()
{
    const std::optional<Draft> draft = m_experiment.draft();
    std::vector<Target> targets = m_devices.targets();
    m_error = m_experiment.error();
    if (draft && !targets.empty()) {
        targets.resize(1);
        m_new = {{.kind = RunRecord::Kind::Preview,
                  .experiment = m_experiment.document()->path(),
                  .texts = m_experiment.texts(),
                  .targets = targets},
                 *draft,
                 m_preferences.runOptions()};
    } else if (!m_error && m_devices.isSettled()) {
        m_error = {Cause::NoDevice,
                   tr("there is no device to play on; choose one in the toolbar").toStdString()};
    }
    if (!m_next.isActive())
        startFrame();
    emit stateChanged();
}

void Player::startFrame()
{
    if (m_working || !(m_playing || m_owesFrame) || !(m_new || m_good))
        return;
    const bool isOfNewText = m_new.has_value();
    RunJob job = isOfNewText ? *std::exchange(m_new, std::nullopt) : *m_good;
    job.options.once = true;
    job.options.frame = m_frame;
    job.record.started = QDateTime::currentMSecsSinceEpoch() * 1000;
    m_working = true;
    m_owesFrame = false;
    m_job.insist([this, job, isOfNewText](const std::stop_token& stop) {
        RunRecord record = job.record;
        RunOptions options = job.options;
        try {
            options.config = problemSizesOf(job.draft.experiment).at(0);
            record.results = {runExperiment(record.targets.at(0), job.draft, options, stop)};
        } catch (const Failure& failure) {
            record.results = {failedResult(failure.error())};
        }
        return [this, job, record, isOfNewText] {
            if (isOfNewText && !record.results[0].error && m_experiment.document() &&
                record.experiment == m_experiment.document()->path())
                m_good = job;
            finishFrame(record, isOfNewText);
        };
    });
}

void Player::finishFrame(RunRecord record, bool isOfNewText)
{
    m_working = false;
    const std::optional<Error> error = record.results[0].error;
    if (!m_experiment.document() || record.experiment != m_experiment.document()->path() ||
        m_runner.isStarting())
        return startFrame();
    if (error && error->cause == Cause::Cancelled)
        return startFrame();
    if (error) {
        m_error = error;
        if (!isOfNewText)
            m_good.reset();
    } else {
        m_frame.inputs.time += m_playing ? secondsOn(m_sinceFrame) : frameSeconds;
        m_runner.forgetFailure();
        m_history.show(std::make_shared<RunRecord>(std::move(record)));
    }
    m_sinceFrame.start();
    if (m_playing) {
        if (!m_sinceCount.isValid()) {
            m_sinceCount.start(); // the first frame includes the compile
        } else if (++m_counted; secondsOn(m_sinceCount) >= 0.5) {
            m_rate = std::exchange(m_counted, 0) / secondsOn(m_sinceCount);
            m_sinceCount.start();
        }
        m_due = std::max(m_due + frameSeconds, secondsOn(m_clock));
        m_next.start(std::max(qRound(1000 * (m_due - secondsOn(m_clock))), 0));
    } else {
        startFrame();
    }
    emit stateChanged();
}

} // namespace ks
