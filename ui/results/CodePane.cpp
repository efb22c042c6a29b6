#include "ui/results/CodePane.h"
#include "engine/client/report/ProfileReport.h"

#include "model/QtText.h"
#include "ui/editor/CodeView.h"
#include "ui/editor/LineOverlay.h"
#include "ui/results/ArchitectureBox.h"

#include <QBoxLayout>
#include <QComboBox>

namespace ks {
namespace {

Place originOf(const Listing& listing, std::size_t index)
{
    if (index >= listing.lines.size())
        return {};
    const auto file = static_cast<std::size_t>(listing.lines[index].file);
    return file < listing.files.size() ? Place{listing.files[file], listing.lines[index].line} : Place();
}

} // namespace

CodePane::CodePane(Workspace& workspace) : Pane(workspace, Icon::Code), m_listings(workspace.engine)
{
    connect(&workspace.inspector, &Inspector::changed, this, &CodePane::invalidate);
    connect(&workspace.runner, &Runner::finished, this, &CodePane::invalidate, Qt::QueuedConnection);
    connect(&workspace.profiler, &Profiler::changed, this, &CodePane::invalidate);
    connect(&m_listings, &Listings::changed, this, &CodePane::invalidate);
}

QWidget* CodePane::createContent()
{
    m_listing = newChoice(tr("Generated code"));
    m_against = newChoice(tr("Compare the code with"));
    m_note = new Label({}, Tone::Muted);
    m_note->setElided(true);
    m_note->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_code = new CodeView(Language::Assembly, tr("Listing"));
    connect(m_code, &CodeView::cursorPositionChanged, this, [this](int line) {
        if (!m_code->hasFocus() || !listing())
            return;
        const Place origin = originOf(*listing(), static_cast<std::size_t>(line));
        emit sourceChosen(origin);
        link(origin);
    });
    auto* content = new QWidget;
    QWidget* bar = newRow({m_listing, newArchitectureBox(m_workspace), m_against, m_note});
    static_cast<QBoxLayout*>(bar->layout())->setStretchFactor(m_note, 1);
    newColumn(content, {bar, newRule(), m_code});
    return content;
}

QString CodePane::advice() const
{
    return m_workspace.inspector.inspection().kernels.empty()
               ? tr("Once a kernel compiles, the code that the compiler made of it appears here.")
               : QString();
}

/// Null while a diff is shown.
const Listing* CodePane::listing() const
{
    const auto index = static_cast<std::size_t>(
        m_listing && m_against->currentIndex() == 0 ? m_listing->currentIndex() : -1);
    return index < m_listings.current().size() ? &m_listings.current()[index] : nullptr;
}

void CodePane::refresh()
{
    const std::vector<RecordPointer>& records = m_workspace.history.records();
    QStringList runs = {tr("No diff")}, names;
    for (const RecordPointer& record : records)
        runs << tr("Diff with run %1").arg(record->number);
    setItems(m_against, runs);
    const RecordPointer earlier = m_against->currentIndex() > 0
                                      ? records[static_cast<std::size_t>(m_against->currentIndex() - 1)]
                                      : nullptr;
    const std::optional<Draft> draft = m_workspace.experiment.draft();
    const std::optional<Target> target = m_workspace.devices.compiler();
    if (draft && target && !m_workspace.runner.isBusy()) // compiling would disturb a CPU's timing
        m_listings.fetch(*target, *draft, m_workspace.experiment.document()->text(), earlier,
                         m_workspace.inspector.architecture());

    for (const Listing& one : m_listings.current())
        names << qt(one.name);
    setItems(m_listing, names);
    m_listing->setVisible(!names.isEmpty());
    const std::string diff = earlier && !names.isEmpty()
                                 ? m_listings.diffs()[static_cast<std::size_t>(m_listing->currentIndex())]
                                 : "";
    if (listing())
        m_code->showText(qt(listingText(*listing())));
    else
        m_code->showDiff(qt(diff));
    showHeat();
    m_note->setText(m_listings.isFetching() || m_workspace.runner.isBusy() ? tr("Compiling…")
                    : !m_workspace.inspector.inspection().built ? tr("The kernel does not compile.")
                    : names.isEmpty()                           ? tr("This driver does not show its code.")
                    : earlier ? (diff.empty() ? tr("The code is the same.") : QString())
                    : std::ranges::none_of(listing()->lines, &Listing::Line::line)
                        ? tr("This driver does not report the source lines.")
                        : tr("Click a line to see its source."));
}

/// Each run of instructions has the heat of its source line.
void CodePane::showHeat()
{
    std::map<int, LineMark> marks;
    const ProfiledRun* run = m_workspace.profiler.shown();
    for (std::size_t k = 0; run && listing() && k < listing()->lines.size(); ++k) {
        const Place origin = originOf(*listing(), k);
        if (const auto line = std::ranges::find(run->profile.lines, origin, &LineProfile::place);
            line != run->profile.lines.end())
            marks[static_cast<int>(k)] = {heatOf(*line), k == 0 || originOf(*listing(), k - 1) != origin};
    }
    LineOverlay::of(*m_code).setMarks(std::move(marks), m_code->lines());
}

void CodePane::link(const Place& place)
{
    if (!isVisible() || !listing())
        return;
    std::vector<int> lines;
    for (std::size_t k = 0; k < listing()->lines.size() && place.line > 0; ++k) {
        if (listing()->lines[k].line == place.line && originOf(*listing(), k).file == place.file)
            lines.push_back(static_cast<int>(k));
    }
    m_code->link(lines);
}

} // namespace ks
