#include "model/playground/RunSubject.h"

#include "engine/client/machines/Machine.h"
#include "engine/common/base/Text.h"

namespace ks {

std::string subjectKey(const RunRecord& record, const RunResult& result)
{
    return concat(record.started, ' ', &result - record.results.data());
}

std::optional<RunSubject> subjectOf(const RunRecord& record, const RunResult& result,
                                    const std::vector<Target>& targets)
{
    const auto target = std::ranges::find_if(targets, [&](const Target& one) {
        return one.machine->launcher() == result.machine && one.device.id == result.deviceId;
    });
    try {
        if (target != targets.end())
            return RunSubject{subjectKey(record, result), *target, draftOf(record), result,
                              allTextsOf(record)};
    } catch (const Failure&) {
        return std::nullopt;
    }
    return std::nullopt;
}

LatestRun::LatestRun(const CurrentExperiment& experiment, Runner& runner, const History& history)
    : m_experiment(experiment), m_runner(runner), m_history(history)
{
    connect(&runner, &Runner::finished, this, [this](const RunRecord& record) {
        m_fault = record.results[headlineOf(record)].status == RunStatus::Fault ? std::optional(record)
                                                                                : std::nullopt;
        // By then the history has it, and a run that was waiting has begun.
        QMetaObject::invokeMethod(
            this,
            [this] {
                if (!m_runner.isBusy())
                    emit ready();
            },
            Qt::QueuedConnection);
    });
}

std::optional<RunSubject> LatestRun::subject() const
{
    const RunRecord* record = !m_runner.failure() ? m_history.shown().get() : m_fault ? &*m_fault : nullptr;
    if (!record || !(ranWith(*record, m_experiment.texts()) || (m_runner.isLive() && !m_runner.isUpToDate())))
        return std::nullopt;
    return subjectOf(*record,
                     m_runner.failure() ? record->results[headlineOf(*record)] : *m_history.shownResult(),
                     record->targets);
}

void LatestRun::request()
{
    if (m_runner.isBusy())
        return;
    if (subject())
        emit ready();
    else
        m_runner.run();
}

} // namespace ks
