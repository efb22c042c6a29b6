// The run that a profile or a trace is made of.
#pragma once

#include "model/playground/Runner.h"

namespace ks {

struct RunSubject {
    std::string key; ///< Names the record and the result.
    Target target;
    Draft draft;
    RunResult result;
    std::map<std::string, std::string> texts;
};

std::string subjectKey(const RunRecord& record, const RunResult& result);
/// Nothing if none of `targets` is the result's device, or the record's experiment cannot be read.
std::optional<RunSubject> subjectOf(const RunRecord& record, const RunResult& result,
                                    const std::vector<Target>& targets);

/// Follows the runs of the current experiment, faults included.
class LatestRun : public QObject {
    Q_OBJECT
public:
    LatestRun(const CurrentExperiment& experiment, Runner& runner, const History& history);

    /// The shown run, or a fault that came after it. Nothing if that is not of the text as it stands.
    std::optional<RunSubject> subject() const;
    /// Ends in ready(): at once if there is a subject, and else after a run.
    void request();
    bool isLive() const { return m_runner.isLive(); }

signals:
    void ready();

private:
    const CurrentExperiment& m_experiment;
    Runner& m_runner;
    const History& m_history;
    std::optional<RunRecord> m_fault;
};

} // namespace ks
