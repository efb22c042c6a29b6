#include "ui/results/ComparePane.h"

#include "engine/client/report/ProfileReport.h"
#include "engine/common/base/Text.h"
#include "engine/common/plan/VerdictText.h"
#include "engine/common/timing/Statistics.h"
#include "model/QtText.h"
#include "model/results/LineDiff.h"
#include "ui/editor/CodeView.h"

#include <QBoxLayout>
#include <QToolButton>

namespace ks {

QWidget* ComparePane::createContent()
{
    m_heading = new Label({}, Tone::Text, Label::Size::Strong);
    m_times = new Label({}, Tone::Muted);
    m_heading->setObjectName("comparison");
    m_heading->setWordWrap(true);
    m_times->setWordWrap(true);
    m_counts = newFactsLabel();
    m_counts->setObjectName("counts");
    m_diff = new CodeView(Language::Plain, tr("Changes to the text"));
    auto* words = new QWidget;
    words->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    newColumn(words, {m_heading, m_times}, 6, 2);
    auto* content = new QWidget;
    newColumn(content, {newRow({words, newToolButton(m_interleave, true)}), m_counts, newRule(), m_diff})
        ->setStretchFactor(m_diff, 1);
    return content;
}

QString ComparePane::advice() const
{
    const RecordPointer& shown = m_workspace.history.shown();
    return shown && (!shown->candidate.empty() || m_workspace.history.reference())
               ? QString()
               : tr("Run, change something and run again to see what the change did. Pin a run as the "
                    "baseline (Ctrl+B) to compare all others with it, or choose Run → A/B with File.");
}

void ComparePane::refresh()
{
    const History& history = m_workspace.history;
    const RunRecord& record = *history.shown();
    const RecordPointer other = record.candidate.empty() ? history.reference() : nullptr;
    const RunResult& result = *history.shownResult();
    const bool isInterleaved = record.kind == RunRecord::Kind::Comparison && result.speedup;
    const RunResult& first = isInterleaved || !other ? record.results.front() : counterpartIn(*other, result);
    const Timing& before = first.time;
    const std::string obstacle = isInterleaved ? "" : whyIncomparable(first, result);
    const bool areTimed =
        result.status != RunStatus::Mismatch && before.samples.size() > 1 && result.time.samples.size() > 1;
    const QString against =
        !other ? tr("Against %1").arg(fileNameOf(record.candidate))
               : (other == history.baseline() ? tr("Against the baseline (run %1)") : tr("Against run %1"))
                     .arg(other->number);
    m_heading->setText(
        against +
        (!areTimed ? ""
         : !obstacle.empty()
             ? tr(": not comparable, since %1").arg(qt(obstacle))
             : ": " + qt(describe(isInterleaved ? *result.speedup : compareTimings(before, result.time)))));
    m_times->setText(areTimed ? (isInterleaved ? tr("%1 → %2, sampled interleaved") : tr("%1 → %2"))
                                    .arg(qt(describe(before)), qt(describe(result.time)))
                              : QString());
    if (const std::string why =
            areTimed && obstacle.empty() ? whyNotMeasurable(before, result.time, isInterleaved) : "";
        !why.empty())
        m_times->setText(m_times->text() + '\n' + sentence(why) + '.');
    m_times->setWordWrap(true);
    if (other && areTimed && !isInterleaved) {
        for (const std::string& difference : differencesBetween(counterpartIn(*other, result), result))
            m_times->setText(m_times->text() + '\n' + sentence(difference));
    }
    const auto counted = m_workspace.profiler.of(record, result),
               countedBefore =
                   other ? m_workspace.profiler.of(*other, counterpartIn(*other, result)) : nullptr;
    ProfileFacts counts;
    if (counted && countedBefore) {
        for (const std::vector<std::string>& row : profileChanges(countedBefore->profile, counted->profile))
            counts.emplace_back(row[0], row[1] == row[2] ? row[1]
                                                         : concat(row[1], " → ", row[2], "  (", row[3], ')'));
    }
    showFacts(m_counts, counts);
    m_counts->setVisible(!counts.empty());
    const std::map<std::string, std::string> earlier = other ? allTextsOf(*other) : record.candidateTexts;
    QString diff;
    for (const auto& [path, text] : allTextsOf(record)) {
        if (!other && !earlier.contains(path))
            continue;
        if (const std::string lines = lineDiff(earlier.contains(path) ? earlier.at(path) : "", text);
            !lines.empty())
            diff += "@ " + fileNameOf(path) + '\n' + qt(lines) + '\n';
    }
    m_diff->showDiff(diff.isEmpty() ? "@ " + tr("The text is the same.") : diff);
}

} // namespace ks
