#include "ui/playground/PlaygroundPage.h"
#include "ui/playground/PlayBar.h"

#include "model/QtText.h"
#include "ui/editor/Editor.h"
#include "ui/editor/EditorTabs.h"
#include "ui/forms/FormPane.h"
#include "ui/playground/MessagesPane.h"
#include "ui/playground/RunBar.h"
#include "ui/playground/Sidebar.h"
#include "ui/playground/SourceMarks.h"
#include "ui/profile/ProfilePane.h"
#include "ui/results/CodePane.h"
#include "ui/results/ComparePane.h"
#include "ui/results/DataPane.h"
#include "ui/results/ResourcesPane.h"
#include "ui/results/TimingPane.h"
#include "ui/results/TunePane.h"
#include "ui/results/VerdictBar.h"
#include "ui/trace/TracePane.h"

#include <QBoxLayout>
#include <QMenu>

namespace ks {
namespace {

QSplitter* newSplitter(Qt::Orientation orientation, std::initializer_list<QWidget*> panes)
{
    auto* splitter = new QSplitter(orientation);
    for (QWidget* pane : panes)
        splitter->addWidget(pane);
    return splitter;
}

QTabWidget* newTabs(const QString& name, std::initializer_list<std::pair<QWidget*, QString>> pages)
{
    auto* tabs = new QTabWidget;
    tabs->setAccessibleName(name);
    tabs->setDocumentMode(true);
    for (const auto& [page, title] : pages)
        tabs->addTab(page, title);
    return tabs;
}

} // namespace

PlaygroundPage::PlaygroundPage(Workspace& workspace, RunBar& bar)
    : m_workspace(workspace),
      m_editors(new EditorTabs(workspace)),
      m_playBar(new PlayBar(workspace)),
      m_maximise(new QAction(icon(Icon::Maximise), tr("Fill the &Window with the Result"), this)),
      m_forms(createForms()),
      m_results(createResults(bar))
{
    auto* messages = new MessagesPane(workspace);
    m_messages = messages;
    connect(messages, &MessagesPane::placeChosen, m_editors, &EditorTabs::goTo, Qt::QueuedConnection);
    auto* outcome = new QWidget;
    newColumn(outcome, {new VerdictBar(workspace), newRule(), m_playBar, m_results});
    outcome->setMinimumWidth(360);
    auto* sidebar =
        new Sidebar(workspace, bar.commands().pin, bar.commands().restore, bar.commands().clearHistory);
    m_sidebar = sidebar;
    QSplitter* middle = newSplitter(Qt::Vertical, {m_editors, m_forms});
    QSplitter* right = newSplitter(Qt::Vertical, {outcome, messages});
    QSplitter* whole = newSplitter(Qt::Horizontal, {sidebar, middle, right});
    right->setCollapsible(0, false);
    whole->setCollapsible(2, false);
    connect(messages, &MessagesPane::heightWanted, this, &PlaygroundPage::lendToMessages);
    connect(right, &QSplitter::splitterMoved, this, [this] { m_sizesBeforeLending.clear(); });
    m_splitters = {
        {whole, {2100, 5900, 5600}}, {sidebar, {5800, 4200}}, {middle, {6000, 4000}}, {right, {8400, 1600}}};
    m_maximise->setCheckable(true);
    m_maximise->setShortcut(Qt::CTRL | Qt::Key_M);
    connect(m_maximise, &QAction::toggled, this, [sidebar, middle, messages](bool alone) {
        for (QWidget* other : QWidgetList{sidebar, middle, messages})
            other->setVisible(!alone);
    });
    connect(&workspace, &Workspace::opened, this, [this] { m_maximise->setChecked(false); });
    newColumn(this, {whole});
    setFocusProxy(m_editors);
}

QTabWidget* PlaygroundPage::createForms()
{
    using Subject = FormPane::Subject;
    return newTabs(tr("Settings of the experiment"),
                   {{new FormPane(m_workspace, Subject::Arguments), tr("Arguments")},
                    {new FormPane(m_workspace, Subject::Launch), tr("Launch")},
                    {new FormPane(m_workspace, Subject::Tuning), tr("Tunables")}});
}

QTabWidget* PlaygroundPage::createResults(RunBar& bar)
{
    auto* tune = new TunePane(m_workspace);
    auto* code = new CodePane(m_workspace);
    auto* compare = new ComparePane(m_workspace, bar.commands().interleave);
    auto* profile = new ProfilePane(m_workspace);
    auto* trace = new TracePane(m_workspace, bar.commands().steps->menu()->actions());
    QTabWidget* tabs = newTabs(tr("Views of the run"), {{new DataPane(m_workspace, m_maximise), tr("Data")},
                                                        {new TimingPane(m_workspace), tr("Timing")},
                                                        {compare, tr("Compare")},
                                                        {tune, tr("Sweep && Tune")},
                                                        {new ResourcesPane(m_workspace), tr("Resources")},
                                                        {code, tr("Code")},
                                                        {profile, tr("Profile")},
                                                        {trace, tr("Trace")}});
    connect(bar.commands().profile, &QAction::triggered, this, [tabs, profile](bool on) {
        if (on)
            tabs->setCurrentWidget(profile);
    });
    connect(&m_workspace.debugger, &Debugger::asked, this, [tabs, trace] { tabs->setCurrentWidget(trace); });
    connect(profile, &ProfilePane::placeChosen, m_editors, &EditorTabs::link);
    connect(m_editors, &EditorTabs::cursorMoved, profile, &ProfilePane::select);
    markSources(m_workspace, *m_editors);
    connect(bar.commands().tune, &QAction::triggered, this, [tabs, tune] {
        tabs->setCurrentWidget(tune);
        tune->startTuning();
    });
    for (const QAction* action : {bar.commands().interleave, bar.commands().interleaveFile})
        connect(action, &QAction::triggered, this, [tabs, compare] { tabs->setCurrentWidget(compare); });
    connect(code, &CodePane::sourceChosen, m_editors, &EditorTabs::link);
    connect(m_editors, &EditorTabs::cursorMoved, code, [this, code](const Place& place) {
        m_editors->link({});
        code->link(place);
    });
    return tabs;
}

void PlaygroundPage::undo(bool redo)
{
    const bool isInForm = m_forms->isAncestorOf(window()->focusWidget());
    if (Editor* editor =
            isInForm ? m_editors->editorOf(m_workspace.experiment.document()) : m_editors->current())
        redo ? editor->redo() : editor->undo();
}

void PlaygroundPage::takeInput(const std::string& path, QPoint menuPosition)
{
    std::vector<FormGroup> buffers =
        argumentsForm(m_workspace.experiment, m_workspace.inspector.inspection());
    std::erase_if(buffers, [](const FormGroup& group) { return !group.takesFile; });
    const auto give = [this, path](const QString& buffer) {
        m_workspace.experiment.setInputFile(buffer.toStdString(), path);
        m_forms->setCurrentIndex(0);
        emit m_workspace.noted(tr("%1 now comes from %2").arg(buffer, fileNameOf(path)));
    };
    if (buffers.empty()) {
        emit m_workspace.failed(
            {Cause::Usage,
             tr("open a kernel that takes a buffer, then drop this file again").toStdString(),
             {path}});
    } else if (buffers.size() == 1 || std::ranges::count(buffers, true, &FormGroup::isInput) == 1) {
        give(std::ranges::max(buffers, {}, &FormGroup::isInput).title);
    } else {
        auto* menu = new QMenu(this);
        menu->setAttribute(Qt::WA_DeleteOnClose);
        for (const FormGroup& buffer : buffers)
            menu->addAction(tr("Use as %1").arg(buffer.title), this,
                            [give, name = buffer.title] { give(name); });
        menu->popup(menuPosition);
    }
}

void PlaygroundPage::lendToMessages(int height)
{
    auto* splitter = static_cast<QSplitter*>(m_messages->parentWidget());
    const QList<int> sizes = splitter->sizes();
    const int total = sizes[0] + sizes[1], granted = std::min(height, total / 2);
    if (granted > sizes[1]) {
        if (m_sizesBeforeLending.isEmpty())
            m_sizesBeforeLending = sizes;
        splitter->setSizes({total - granted, granted});
    } else if (height == 0 && !m_sizesBeforeLending.isEmpty()) {
        splitter->setSizes(std::exchange(m_sizesBeforeLending, {}));
    }
}

void PlaygroundPage::focusNextPane()
{
    const QWidgetList panes = {m_editors, m_forms, m_results, m_messages, m_sidebar};
    const auto holder = std::ranges::find_if(
        panes, [this](const QWidget* pane) { return pane->isAncestorOf(window()->focusWidget()); });
    (holder == panes.end() || holder + 1 == panes.end() ? panes.first() : holder[1])
        ->setFocus(Qt::TabFocusReason);
}

} // namespace ks
