// Records one work-item of the current experiment, again after each run, and keeps the user's place in the
// record.
#pragma once

#include "engine/client/instrument/TraceWalk.h"
#include "engine/client/jobs/trace/Tracing.h"
#include "model/playground/RunSubject.h"

namespace ks {

class Debugger : public QObject {
    Q_OBJECT
public:
    Debugger(Engine& engine, const CurrentExperiment& experiment, LatestRun& latest,
             const Preferences& preferences);

    /// Runs the experiment first if it was edited.
    void ask(TraceQuestion question);
    /// On: the first wrong value or fault if there is one, and else the first work-item.
    void setOn(bool on);
    bool isOn() const { return m_on; }
    bool isWorking() const { return m_waiting || m_working; }
    /// To the record that was shown before the latest question.
    void goBack();
    bool canGoBack() const { return !m_earlier.empty(); }

    /// Null until there is one. It may have an error, or an answer and no steps.
    const std::shared_ptr<const Trace>& trace() const { return m_place.trace; }
    bool hasSteps() const { return trace() && !trace()->steps.empty(); }
    const RunSubject& subject() const { return *m_place.subject; }
    std::size_t step() const { return m_place.step; }

    // These do nothing without steps.
    void goTo(std::size_t step);
    void move(Stepping how, bool backwards);
    void setCursor(const Place& place) { m_cursor = place; }
    /// False if the line at the cursor never ran.
    bool runToCursor();
    /// False if there is none.
    bool goToFirstNan();

    /// Ends in groupChanged().
    void fetchGroup(const TraceValue& value);
    const GroupValues* group() const { return m_group.get(); }

signals:
    void asked();
    void changed();
    void moved();
    void groupChanged();

private:
    struct Position {
        std::shared_ptr<const Trace> trace;
        std::shared_ptr<const RunSubject> subject;
        std::size_t step = 0;
    };

    void record();
    void take(Position position, bool isRefresh);

    LatestRun& m_latest;
    const Preferences& m_preferences;
    bool m_on = false, m_working = false;
    std::optional<TraceQuestion> m_waiting;
    TraceQuestion m_question; ///< For after the next run: the latest one, or the work-item that it led to.
    Position m_place;
    std::vector<Position> m_earlier;
    Place m_cursor;
    std::shared_ptr<const GroupValues> m_group;
    BackgroundJob m_groupJob, m_job;
};

/// Whether a FailureQuestion has an answer.
bool hasWrongValue(const RunResult& result);
/// The work-item that a checker's finding names.
std::optional<ItemQuestion> itemNamedIn(const Diagnostic& finding);
/// The question for one value of a buffer: `column` counts as columnsOf() does.
WriterQuestion writerOf(const BufferResult& buffer, std::uint64_t element, std::size_t column);

} // namespace ks
