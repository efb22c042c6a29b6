#include "ui/results/ComparePane.h"

#include "engine/core/timing/Statistics.h"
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
    m_heading->setElided(true);
    m_times->setElided(true);
    m_diff = new CodeView(Language::Plain, tr("Changes to the text"));
    auto* words = new QWidget;
    newColumn(words, {m_heading, m_times}, 6, 2);
    auto* content = new QWidget;
    newColumn(content, {newRow({words, nullptr, newToolButton(m_interleave, true)}), newRule(), m_diff});
    return content;
}

QString ComparePane::advice() const
{
    return m_workspace.history.shown() && m_workspace.history.reference()
               ? QString()
               : tr("Run, change something and run again to see what the change did. Pin a run as the "
                    "baseline (Ctrl+B) to compare all others with it.");
}

void ComparePane::refresh()
{
    const History& history = m_workspace.history;
    const RunRecord& record = *history.shown();
    const RecordPointer other = history.reference();
    const RunResult& result = *history.shownResult();
    const bool isInterleaved = record.kind == RunRecord::Kind::Comparison && result.speedup;
    const Timing& before = (isInterleaved ? record.results.front() : counterpartIn(*other, result)).time;
    const bool areTimed = before.samples.size() > 1 && result.time.samples.size() > 1;
    const QString against =
        other == history.baseline() ? tr("Against the baseline (run %1)") : tr("Against run %1");
    m_heading->setText(
        against.arg(other->number) +
        (areTimed ? ": " + qt(describe(isInterleaved ? *result.speedup : compareTimings(before, result.time)))
                  : ""));
    m_times->setText(areTimed ? (isInterleaved ? tr("%1 → %2, sampled in turns") : tr("%1 → %2"))
                                    .arg(qt(describe(before)), qt(describe(result.time)))
                              : QString());
    QString diff;
    for (const auto& [path, text] : record.texts) {
        if (const std::string lines =
                lineDiff(other->texts.contains(path) ? other->texts.at(path) : "", text);
            !lines.empty())
            diff += "@ " + fileNameOf(path) + '\n' + qt(lines) + '\n';
    }
    m_diff->showDiff(diff.isEmpty() ? "@ " + tr("The text is the same.") : diff);
}

} // namespace ks
