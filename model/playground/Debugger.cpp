#include "model/playground/Debugger.h"

#include "engine/common/base/Text.h"
#include "model/QtText.h"

#include <QRegularExpression>

namespace ks {
namespace {

constexpr std::size_t maxEarlierTraces = 8;

/// The same execution of the same line, as far as the new record has that.
std::size_t counterpartOf(const Trace& before, std::size_t step, const Trace& after)
{
    const std::vector<std::uint32_t>& visits = before.stepsByLine.at(before.lineOf(step));
    const auto found = after.stepsByLine.find(before.lineOf(step));
    if (found == after.stepsByLine.end() || step + 1 == before.steps.size())
        return step + 1 == before.steps.size() ? after.steps.size() - 1
                                               : std::min(step, after.steps.size() - 1);
    const auto visit = static_cast<std::size_t>(std::ranges::lower_bound(visits, step) - visits.begin());
    return found->second[std::min(visit, found->second.size() - 1)];
}

} // namespace

Debugger::Debugger(Engine& engine, const CurrentExperiment& experiment, LatestRun& latest,
                   const Preferences& preferences)
    : m_latest(latest), m_preferences(preferences), m_groupJob(engine), m_job(engine)
{
    connect(&latest, &LatestRun::ready, this, &Debugger::record);
    connect(&experiment, &CurrentExperiment::switched, this, [this] { setOn(false); });
}

void Debugger::ask(TraceQuestion question)
{
    m_on = true;
    m_waiting = std::move(question);
    emit asked();
    m_latest.request();
    emit changed();
}

void Debugger::setOn(bool on)
{
    if (on)
        return ask(FailureQuestion());
    m_job.stop();
    m_on = m_working = false;
    m_waiting.reset();
    m_earlier.clear();
    take({}, true);
}

void Debugger::record()
{
    std::optional<RunSubject> latest = m_on ? m_latest.subject() : std::nullopt;
    const bool isRefresh = !m_waiting;
    if (m_on && !latest && std::exchange(m_waiting, std::nullopt))
        take({std::make_shared<Trace>(
                 Trace{.error = Error{Cause::Usage,
                                      tr("there is no run to trace; Problems says why").toStdString()}})},
             false);
    if (!latest || (isRefresh && (m_working || (m_place.subject && subject().key == latest->key))))
        return;
    m_question = std::exchange(m_waiting, std::nullopt).value_or(m_question);
    TraceQuestion question = m_question;
    if (std::holds_alternative<FailureQuestion>(question) && !hasWrongValue(latest->result))
        question = ItemQuestion();
    m_working = true;
    m_job.start(
        [this, question, isRefresh, run = std::make_shared<const RunSubject>(std::move(*latest)),
         options = m_preferences.runOptions()](const std::stop_token& stop) {
            auto recorded = std::make_shared<const Trace>(
                traceRun(run->target, run->draft, options, run->result, question, stop));
            return [this, recorded, run, isRefresh] {
                m_working = false;
                if (m_on)
                    take({recorded, run}, isRefresh);
                record(); // a run may have ended meanwhile
            };
        },
        Engine::Running::Finish);
    emit changed();
}

void Debugger::take(Position position, bool isRefresh)
{
    if (position.trace && !position.trace->steps.empty())
        position.step = isRefresh && hasSteps()
                            ? counterpartOf(*trace(), step(), *position.trace)
                            : position.trace->focus.value_or(position.trace->steps.size() - 1);
    if (!isRefresh && hasSteps())
        m_earlier.push_back(m_place);
    if (m_earlier.size() > maxEarlierTraces)
        m_earlier.erase(m_earlier.begin());
    m_place = std::move(position);
    if (hasSteps())
        m_question = questionFor(trace()->item);
    m_groupJob.stop();
    m_group.reset();
    emit changed();
    if (!isRefresh && hasSteps())
        emit moved();
}

void Debugger::goBack()
{
    if (!canGoBack())
        return;
    m_place = m_earlier.back();
    m_earlier.pop_back();
    m_question = questionFor(trace()->item);
    m_group.reset();
    goTo(step());
}

void Debugger::goTo(std::size_t step)
{
    if (!hasSteps())
        return;
    m_place.step = std::min(step, trace()->steps.size() - 1);
    emit changed();
    emit moved();
}

void Debugger::move(Stepping how, bool backwards)
{
    if (hasSteps())
        goTo(stepFrom(*trace(), step(), how, backwards));
}

bool Debugger::runToCursor()
{
    if (!hasSteps())
        return false;
    const auto file =
        static_cast<std::size_t>(std::ranges::find(trace()->files, m_cursor.file) - trace()->files.begin());
    const std::optional<std::size_t> found = runToLine(*trace(), step(), {file, m_cursor.line});
    if (found)
        goTo(*found);
    return found.has_value();
}

bool Debugger::goToFirstNan()
{
    const TraceValue* found = hasSteps() ? firstNonFinite(*trace()) : nullptr;
    if (found)
        goTo(found->step);
    return found != nullptr;
}

void Debugger::fetchGroup(const TraceValue& value)
{
    m_groupJob.start(
        [this, place = m_place, value, options = m_preferences.runOptions()](const std::stop_token& stop) {
            const RunSubject& run = *place.subject;
            auto group = std::make_shared<const GroupValues>(
                traceGroup(run.target, run.draft, options, run.result, *place.trace, value, stop));
            return [this, group, traced = place.trace] {
                m_group = traced == m_place.trace ? group : m_group;
                emit groupChanged();
            };
        },
        Engine::Running::Finish);
}

bool hasWrongValue(const RunResult& result)
{
    return result.status == RunStatus::Fault ||
           std::ranges::any_of(result.buffers, [](const BufferResult& buffer) {
               return buffer.verdict && !buffer.verdict->first.empty();
           });
}

std::optional<ItemQuestion> itemNamedIn(const Diagnostic& finding)
{
    static const QRegularExpression named(
        R"((?:work-item|thread) \(([\d,]+)\)(?: in block \(([\d,]+)\))?|group \(([\d,]+)\))");
    const QRegularExpressionMatch match = named.match(qt(finding.message));
    if (!match.hasMatch() || finding.severity != Severity::Error)
        return std::nullopt;
    ItemQuestion question;
    for (const QString& part : match.captured(1).split(','))
        question.id.push_back(part.toLongLong());
    for (const QString& part : (match.captured(2) + match.captured(3)).split(',', Qt::SkipEmptyParts))
        question.group.push_back(part.toLongLong());
    return question;
}

WriterQuestion writerOf(const BufferResult& buffer, std::uint64_t element, std::size_t column)
{
    const std::vector<Column> columns = columnsOf(buffer.type);
    const std::string field = column < columns.size() ? columns[column].name : "";
    return {concat(buffer.name, '[', element, ']', field.empty() ? "" : '.' + field)};
}

} // namespace ks
