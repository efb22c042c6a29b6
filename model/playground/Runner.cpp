#include "model/playground/Runner.h"

#include "engine/common/base/Text.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/device/DeviceFacts.h"
#include "engine/common/expression/Evaluator.h"
#include "model/QtText.h"

#include <QCoreApplication>

#include <chrono>

namespace ks {
namespace {

constexpr int typingPause = 200; // ms
constexpr int typingBurst = 500; // an edit later than this after the last starts a new one
constexpr int grace = 300; // for a stale run to end by itself, since a forced stop costs the warm driver

} // namespace

Runner::Runner(Engine& engine, const CurrentExperiment& experiment, const DeviceChoice& devices,
               History& history, const Preferences& preferences)
    : m_experiment(experiment),
      m_devices(devices),
      m_history(history),
      m_preferences(preferences),
      m_warmer(engine),
      m_job(engine)
{
    m_typingPause.setSingleShot(true);
    m_grace.setSingleShot(true);
    connect(&m_typingPause, &QTimer::timeout, this, &Runner::runEdit);
    connect(&m_grace, &QTimer::timeout, &m_job, &BackgroundJob::stop);
    connect(&experiment, &CurrentExperiment::edited, this, &Runner::onEdit);
    connect(&experiment, &CurrentExperiment::switched, this, [this] {
        m_failure.reset();
        m_upToDate = false;
        setLive(false);
        m_waiting.reset();
    });
    connect(&devices, &DeviceChoice::changed, this, [this] {
        startWaiting();
        warm();
    });
}

void Runner::run()
{
    request({RunRecord::Kind::Run});
}
void Runner::vary(const std::string& name)
{
    request({.kind = RunRecord::Kind::Run, .vary = {name}});
}

std::vector<std::string> Runner::variableSizes() const
{
    const Experiment experiment = m_experiment.experiment().value_or(Experiment());
    const RunResult* shown = m_history.shownResult();
    std::vector<std::string> names;
    for (const Value::Table& table :
         {experiment.args, shown ? shown->guessed : Value::Table(), experiment.sweep, experiment.defines}) {
        for (const auto& [name, value] : table) {
            try {
                const bool isSize =
                    findSetting(experiment.sweep, name) ||
                    (value.text() && std::holds_alternative<std::int64_t>(evaluate(value, {})));
                if (isSize && name != "global" && std::ranges::count(names, name) == 0)
                    names.push_back(name);
            } catch (const Failure&) {
                continue; // it follows from other names
            }
        }
    }
    return names;
}

void Runner::compare(const std::string& candidate)
{
    request({.kind = RunRecord::Kind::Comparison, .candidate = candidate});
}
void Runner::tune(double budget)
{
    request({RunRecord::Kind::Tuning, false, budget});
}

void Runner::stop()
{
    m_waiting.reset();
    m_typingPause.stop();
    m_job.stop();
    emit stateChanged();
}

void Runner::setLive(bool live)
{
    m_live = live;
    m_typingPause.stop();
    if (live)
        request({RunRecord::Kind::Run, true});
    emit stateChanged();
}

void Runner::setDragging(bool dragging)
{
    if (std::exchange(m_dragging, dragging) && m_live)
        request({RunRecord::Kind::Run, true});
}

void Runner::forgetFailure()
{
    m_failure.reset();
    emit stateChanged();
}

/// A lone edit, such as one digit or a paste, runs at once; typing runs when it pauses.
void Runner::onEdit()
{
    m_upToDate = false;
    const bool isTyping = m_sinceEdit.isValid() && m_sinceEdit.elapsed() < typingBurst && !m_dragging;
    m_sinceEdit.start();
    if (m_live && !isTuning()) {
        m_typingPause.start(isTyping ? typingPause : 0);
        // Ahead of the window's layout and painting, which then go on while the device works.
        if (!isTyping)
            QCoreApplication::postEvent(this, new QEvent(QEvent::User), Qt::HighEventPriority);
    }
    emit stateChanged();
}

void Runner::customEvent(QEvent*)
{
    if (m_typingPause.isActive() && m_typingPause.interval() == 0)
        runEdit();
}

void Runner::runEdit()
{
    request({m_dragging ? RunRecord::Kind::Preview : RunRecord::Kind::Run, true});
}

void Runner::request(const Request& request)
{
    if (!m_experiment.document())
        return;
    m_typingPause.stop();
    emit requested();
    m_waiting = request;
    m_abandoned = m_running && m_running->kind != RunRecord::Kind::Preview && !m_hasShown;
    hurry();
    startWaiting();
    emit stateChanged();
}

/// Stops the running job in favour of a waiting one, as soon as that does not cost the warm driver.
void Runner::hurry()
{
    if (!m_running || !m_waiting ||
        (m_running->kind == RunRecord::Kind::Preview && m_waiting->kind == RunRecord::Kind::Preview))
        return;
    if (m_hasShown)
        m_job.stop();
    else if (m_phase != Activity::Compiling && !m_grace.isActive())
        m_grace.start(grace);
}

RunJob Runner::prepare(const Request& request) const
{
    if (m_experiment.error())
        throw Failure(*m_experiment.error());
    const auto now = std::chrono::duration_cast<std::chrono::microseconds>(
        std::chrono::system_clock::now().time_since_epoch());
    RunJob job{{request.kind,
                now.count(),
                0,
                m_experiment.document()->path(),
                m_experiment.texts(),
                {},
                m_devices.targets()},
               *m_experiment.draft(),
               m_preferences.runOptions(),
               request.live,
               m_history.baseline(),
               request.tuningBudget};
    job.record.candidate = request.candidate;
    if (!request.candidate.empty())
        job.draft.openFiles.merge(m_experiment.openExperiments());
    job.options.vary = request.vary;
    job.options.once = request.kind == RunRecord::Kind::Preview;
    if (job.record.targets.empty()) {
        const QString backend = qt(factsOf(m_devices.backend()).title);
        const QString message = m_devices.candidates().empty()
                                    ? tr("there is no %1 device here; the Devices page says why").arg(backend)
                                    : tr("no %1 device matches '%2'; choose one in the toolbar")
                                          .arg(backend, qt(m_devices.selector()));
        fail(Cause::NoDevice, message.toStdString());
    }
    if (request.kind == RunRecord::Kind::Comparison && !job.baseline && request.candidate.empty())
        fail(Cause::Usage, tr("pin a run as the baseline first").toStdString());
    return job;
}

void Runner::startWaiting()
{
    if (m_running || !m_waiting || !m_devices.isSettled())
        return;
    const Request request = *std::exchange(m_waiting, std::nullopt);
    m_running = request;
    m_hasShown = m_abandoned = false;
    m_upToDate = true;
    m_phase = Activity::Compiling;
    m_progress = {};
    RunJob job;
    try {
        job = prepare(request);
    } catch (const Failure& failure) {
        return finish(
            {request.kind, 0, 0, m_experiment.document()->path(), {}, {failedResult(failure.error())}});
    }
    const auto onPhase = [this](Activity phase) {
        m_job.post([this, phase] {
            m_phase = phase;
            m_share = 0;
            hurry();
            emit stateChanged();
        });
    };
    const auto onShare = [this](Activity, double share) {
        m_job.post([this, share] {
            m_share = share;
            emit stateChanged();
        });
    };
    const auto onPartial = [this](RunRecord record) {
        m_job.post([this, record = std::move(record)]() mutable { showPartial(std::move(record)); });
    };
    const auto onProgress = [this](const TuneProgress& progress) {
        m_job.post([this, progress] {
            m_progress = progress;
            emit stateChanged();
        });
    };
    m_job.insist(
        [this, job = std::move(job), observer = JobObserver{onPhase, onPartial, onProgress, onShare}](
            const std::stop_token& stop) mutable {
            return [this, record = performJob(std::move(job), stop, observer)]() mutable {
                finish(std::move(record));
            };
        });
}

void Runner::showPartial(RunRecord record)
{
    const bool isWanted =
        !m_abandoned && m_experiment.document() && record.experiment == m_experiment.document()->path();
    const bool isFollowed = !m_hasShown || !m_history.shown() || m_history.shown()->started == record.started;
    if (record.kind == RunRecord::Kind::Preview)
        return;
    m_hasShown = true;
    if (isWanted && isFollowed) {
        m_failure.reset();
        m_history.show(std::make_shared<RunRecord>(std::move(record)));
    }
    hurry();
    emit stateChanged();
}

void Runner::finish(RunRecord record)
{
    const bool wasLive = m_running->live;
    m_running.reset();
    m_grace.stop();
    m_phase = Activity::Waiting;
    const RunResult headline = record.results[headlineOf(record)];
    const bool isCurrent = m_experiment.document() && record.experiment == m_experiment.document()->path();
    const bool hasOutcome = std::ranges::any_of(record.results, hasRun);
    if (!m_abandoned) {
        if (isCurrent)
            m_failure = hasOutcome || (m_waiting && headline.status == RunStatus::Cancelled)
                            ? std::nullopt
                            : std::optional(headline);
        emit finished(record);
        const bool baselineFailed = record.kind == RunRecord::Kind::Comparison && record.results.size() == 1;
        const bool isCutShort = wasLive && headline.time.ending == Timing::Ending::Cancelled;
        if (record.kind != RunRecord::Kind::Preview && !baselineFailed && !isCutShort &&
            (hasOutcome || headline.status == RunStatus::Fault || headline.status == RunStatus::Timeout))
            m_history.keep(std::move(record), hasOutcome);
        else if (hasOutcome && isCurrent)
            m_history.show(std::make_shared<RunRecord>(std::move(record)));
    }
    if (!hasRun(headline) && headline.status != RunStatus::BuildError &&
        headline.status != RunStatus::Refused)
        m_warm.reset(); // its driver may be gone
    startWaiting();
    warm();
    emit stateChanged();
}

void Runner::warm()
{
    const std::optional<Target> target =
        !isBusy() && m_devices.isSettled() ? m_devices.compiler() : std::nullopt;
    if (!target || (m_warm && isSameTarget(*m_warm, *target)))
        return;
    m_warm = target;
    const auto work = [target](const std::stop_token& stop) {
        warmUp(*target, stop);
        return BackgroundJob::Delivery();
    };
    m_warmer.start(work, Engine::Running::Finish);
}

} // namespace ks
