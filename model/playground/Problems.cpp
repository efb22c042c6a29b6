#include "model/playground/Problems.h"

#include "engine/client/report/ResultJson.h"
#include "engine/common/base/Text.h"
#include "engine/common/plan/VerdictText.h"
#include "model/QtText.h"

#include <algorithm>
#include <set>

namespace ks {
namespace {

void append(std::vector<Diagnostic>& all, const std::vector<Diagnostic>& diagnostics,
            const std::optional<Error>& error)
{
    all.insert(all.end(), diagnostics.begin(), diagnostics.end());
    const bool isExplained = error && error->cause == Cause::Build &&
                             std::ranges::count(diagnostics, Severity::Error, &Diagnostic::severity) > 0;
    if (error && !isExplained && error->cause != Cause::Cancelled)
        all.push_back({Severity::Error, error->place, error->message});
}

void appendOutcome(std::vector<Diagnostic>& all, const RunResult& result, const CurrentExperiment& experiment)
{
    append(all, result.diagnostics, result.error);
    const auto placeOf = [&](const KeyPath& path) {
        return experiment.value(path) ? experiment.value(path)->place : Place();
    };
    for (const BufferResult& buffer : result.buffers) {
        if (!buffer.verdict || buffer.verdict->first.empty())
            continue;
        const Verdict& verdict = *buffer.verdict;
        const Mismatch& first = verdict.first.front();
        Place place = placeOf({"args", buffer.name});
        place.key.clear(); // the setting itself is sound
        const QString message =
            Problems::tr(
                "%L1 of %L2 values differ; %3 is %4, expected %5; worst error %6 (relative %7, %8 ULP)")
                .arg(verdict.mismatches)
                .arg(verdict.checked)
                .arg(qt(concat(buffer.name, '[', first.index, ']', first.field.empty() ? "" : ".",
                               first.field)),
                     qt(first.actual), qt(first.expected))
                .arg(verdict.worstAbsolute, 0, 'g', 3)
                .arg(verdict.worstRelative, 0, 'g', 3)
                .arg(verdict.worstUlp, 0, 'g', 3);
        all.push_back({Severity::Error, place, message.toStdString() + oracleText(verdict.oracle)});
        if (!verdict.passingTolerance.empty())
            all.push_back({Severity::Note, place,
                           Problems::tr("if this is rounding, it passes with %1")
                               .arg(qt(verdict.passingTolerance))
                               .toStdString()});
    }
    for (const Variation& variation : result.variations) {
        Place place = placeOf({"args", variation.name});
        place.key.clear();
        const std::string example = exampleText(variation);
        all.push_back({variation.holds ? Severity::Note : Severity::Error, place,
                       variation.pattern + (example.empty() ? "" : "; " + example)});
    }
    for (const CheckResult& check : result.checks) {
        if (!check.holds)
            all.push_back(
                {Severity::Error, placeOf({"checks"}),
                 Problems::tr("this condition does not hold: %1").arg(qt(check.condition)).toStdString()});
    }
    const std::optional<Experiment>& read = experiment.experiment();
    for (const std::string& warning : result.warnings)
        all.push_back({Severity::Warning, {}, read ? relativeTo(warning, read->folder) : warning});
}

} // namespace

Problems::Problems(const CurrentExperiment& experiment, const Inspector& inspector, const Runner& runner,
                   const History& history)
    : m_experiment(experiment), m_inspector(inspector), m_runner(runner), m_history(history)
{
    connect(&experiment, &CurrentExperiment::edited, this, [this] { setFindings({}); });
    connect(&experiment, &CurrentExperiment::switched, this, [this] { setFindings({}); });
    connect(&inspector, &Inspector::changed, this, &Problems::collect);
    connect(&runner, &Runner::stateChanged, this, &Problems::collect);
    connect(&history, &History::shownChanged, this, &Problems::collect);
}

const Diagnostic* Problems::at(const std::string& key) const
{
    const auto found = std::ranges::find_if(m_all, [&](const Diagnostic& problem) {
        return problem.severity == Severity::Error && (problem.place.key + '.').starts_with(key + '.');
    });
    return found == m_all.end() ? nullptr : &*found;
}

void Problems::setFindings(std::vector<Diagnostic> findings)
{
    m_findings = std::move(findings);
    collect();
    if (!m_findings.empty())
        emit found();
}

void Problems::collect()
{
    std::vector<Diagnostic> all = m_findings;
    const RecordPointer& shown = m_history.shown();
    const bool hasResult = m_runner.isUpToDate() && !m_runner.isStarting();
    if (m_experiment.error())
        append(all, {}, m_experiment.error());
    else if (m_inspector.isCurrent() || !hasResult)
        append(all, m_inspector.inspection().diagnostics, m_inspector.inspection().error);
    if (m_runner.failure() && hasResult)
        appendOutcome(all, *m_runner.failure(), m_experiment);
    else if (shown && (hasResult || ranWith(*shown, m_experiment.texts())))
        appendOutcome(all, *m_history.shownResult(), m_experiment);

    const auto identity = [](const Diagnostic& problem) {
        return concat(describe(problem.place), problem.place.key, problem.message);
    };
    std::set<std::string> seen;
    std::erase_if(all, [&](const Diagnostic& problem) { return !seen.insert(identity(problem)).second; });
    if (!std::ranges::equal(all, m_all, {}, identity, identity)) {
        m_all = std::move(all);
        emit changed();
    }
}

} // namespace ks
