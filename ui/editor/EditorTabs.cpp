#include "ui/editor/EditorTabs.h"

#include "engine/client/files/Files.h"
#include "model/QtText.h"
#include "ui/FileDialogs.h"
#include "ui/editor/Assistant.h"
#include "ui/editor/Editor.h"
#include "ui/editor/FindBar.h"
#include "ui/theme/Parts.h"
#include "ui/theme/Theme.h"

#include <QBoxLayout>
#include <QButtonGroup>
#include <QDir>
#include <QMessageBox>
#include <QPushButton>
#include <QStackedWidget>
#include <QTabBar>
#include <QToolButton>

#include <set>

namespace ks {

EditorTabs::EditorTabs(Workspace& workspace)
    : m_workspace(workspace),
      m_tabs(new QTabBar),
      m_switch(new QButtonGroup(this)),
      m_stack(new QStackedWidget),
      m_navigation(workspace, *this),
      m_findBar(new FindBar([this] { return current(); })),
      m_conflictBar(createConflictBar()),
      m_lostBar(createLostBar()),
      m_empty(new EmptyPane(
          Icon::Code,
          tr("Choose an example on the left, open a kernel of your own (Ctrl+O), or drop its file here.")))
{
    m_tabs->setAccessibleName(tr("Open files"));
    m_tabs->setTabsClosable(true);
    m_tabs->setExpanding(false);
    m_tabs->setElideMode(Qt::ElideNone);
    newColumn(this, {createSwitch(), m_conflictBar, m_lostBar, m_stack, m_findBar, m_empty})
        ->setStretchFactor(m_stack, 1);
    m_findBar->hide();

    OpenFiles& files = workspace.files;
    connect(&files, &OpenFiles::added, this, &EditorTabs::add);
    connect(&files, &OpenFiles::closing, this, &EditorTabs::remove);
    connect(&files, &OpenFiles::stateChanged, this, &EditorTabs::refresh);
    connect(&files, &OpenFiles::currentChanged, this, &EditorTabs::refresh);
    connect(m_tabs, &QTabBar::currentChanged, this,
            [this, &files](int tab) { files.setCurrent(m_leaders.at(static_cast<std::size_t>(tab))); });
    connect(m_tabs, &QTabBar::tabCloseRequested, this,
            [this](int tab) { close(m_leaders.at(static_cast<std::size_t>(tab))); });
    connect(m_findBar, &FindBar::allFilesWanted, this,
            [this] { m_navigation.findInFiles(m_findBar->query()); });
    const auto markProblems = [this] {
        for (Editor* editor : m_stack->findChildren<Editor*>())
            editor->showProblems(m_workspace.problems.all());
    };
    connect(&workspace.problems, &Problems::changed, this, markProblems);
    connect(&theme(), &Theme::changed, this, markProblems, Qt::QueuedConnection);
    for (Document* document : files.documents())
        add(document);
    refresh();
}

QWidget* EditorTabs::createSwitch()
{
    QWidget* row = newRow({m_tabs}, 0);
    static_cast<QBoxLayout*>(row->layout())->setStretch(0, 1);
    row->layout()->setSpacing(2);
    row->layout()->setContentsMargins(0, 0, 6, 0);
    for (const QString& title : {tr("Kernel"), tr("Experiment")}) {
        QToolButton* button = newToolButton(Icon::Code, title);
        button->setText(title);
        button->setToolTip(tr("Switch between the kernel and its experiment (Ctrl+E)"));
        button->setToolButtonStyle(Qt::ToolButtonTextOnly);
        button->setCheckable(true);
        m_switch->addButton(button, static_cast<int>(m_switch->buttons().size()));
        row->layout()->addWidget(button);
    }
    connect(m_switch, &QButtonGroup::idClicked, this, [this](int side) {
        if (current()->file().isExperiment() != (side == 1))
            showPartner();
    });
    return row;
}

Document* EditorTabs::partnerOf(Document* document) const
{
    const OpenFiles& files = m_workspace.files;
    std::set<Document*> taken; // a kernel that two experiments name goes with the first
    for (Document* experiment : files.documents()) {
        const std::vector<Document*> sources =
            experiment->isExperiment() ? files.sourcesOf(experiment) : std::vector<Document*>();
        if (!sources.empty() && taken.insert(sources[0]).second &&
            (document == experiment || document == sources[0]))
            return document == experiment ? sources[0] : experiment;
    }
    return nullptr;
}

Document* EditorTabs::leaderOf(Document* document) const
{
    Document* partner = document->isExperiment() ? partnerOf(document) : nullptr;
    return partner ? partner : document;
}

void EditorTabs::showPartner()
{
    if (Document* partner = partnerOf(m_workspace.files.current())) {
        m_workspace.files.setCurrent(partner);
        current()->setFocus();
    }
}

QWidget* EditorTabs::createConflictBar()
{
    auto* notice =
        new Label(tr("Another program has changed this file."), Tone::Warning, Label::Size::Strong);
    notice->setElided(true);
    auto* theirs = new QPushButton(tr("Reload"));
    auto* mine = new QPushButton(tr("Keep Mine"));
    connect(theirs, &QPushButton::clicked, this,
            [this] { current()->file().settleConflict(Document::Keep::Theirs); });
    connect(mine, &QPushButton::clicked, this,
            [this] { current()->file().settleConflict(Document::Keep::Mine); });
    return newRow({notice, nullptr, theirs, mine});
}

QWidget* EditorTabs::createLostBar()
{
    auto* notice = new Label(tr("This file was deleted, or cannot be read any more."), Tone::Warning,
                             Label::Size::Strong);
    notice->setObjectName("lost");
    notice->setElided(true);
    auto* again = new QPushButton(tr("Save Again"));
    connect(again, &QPushButton::clicked, this, [this] { save(&current()->file(), false); });
    return newRow({notice, nullptr, again});
}

Editor* EditorTabs::current() const
{
    return editorOf(m_workspace.files.current());
}

Editor* EditorTabs::editorOf(const Document* document) const
{
    for (int tab = 0; tab < m_stack->count(); ++tab) {
        if (auto* editor = static_cast<Editor*>(m_stack->widget(tab)); &editor->file() == document)
            return editor;
    }
    return nullptr;
}

void EditorTabs::add(Document* document)
{
    auto* editor = new Editor(*document);
    editor->zoomTo(m_zoom);
    editor->showProblems(m_workspace.problems.all());
    m_stack->addWidget(editor);
    connect(editor, &Editor::cursorPositionChanged, this, [this, editor](int line, int index) {
        if (editor == current())
            emit cursorMoved({editor->file().path(), line + 1, index + 1});
    });
    connect(new Assistant(*editor, m_workspace.help), &Assistant::definitionWanted, this,
            [this] { m_navigation.goToDefinition(); });
}

void EditorTabs::remove(Document* document)
{
    Editor* editor = editorOf(document);
    m_stack->removeWidget(editor);
    delete editor;
}

void EditorTabs::refreshTabs()
{
    const QSignalBlocker blocker(m_tabs);
    m_leaders = m_workspace.files.documents();
    std::erase_if(m_leaders, [this](Document* document) { return leaderOf(document) != document; });
    while (m_tabs->count() > std::ssize(m_leaders))
        m_tabs->removeTab(m_tabs->count() - 1);
    for (int tab = 0; Document * leader : m_leaders) {
        const Document* partner = partnerOf(leader);
        const bool isModified = leader->isModified() || (partner && partner->isModified());
        const QString title = fileNameOf(leader->path()).replace("&", "&&") + (isModified ? " •" : "");
        if (tab == m_tabs->count())
            m_tabs->addTab(title);
        else if (title != m_tabs->tabText(tab))
            m_tabs->setTabText(tab, title);
        m_tabs->setTabToolTip(tab, plainToolTip(qt(leader->path())));
        if (leader == m_workspace.files.current() || partner == m_workspace.files.current())
            m_tabs->setCurrentIndex(tab);
        ++tab;
    }
}

void EditorTabs::refresh()
{
    refreshTabs();
    Editor* editor = current();
    if (editor) {
        m_stack->setCurrentWidget(editor);
        m_switch->button(editor->file().isExperiment())->setChecked(true);
    }
    for (QAbstractButton* side : m_switch->buttons())
        side->setVisible(editor && partnerOf(&editor->file()));
    setFocusProxy(editor);
    m_tabs->setVisible(editor);
    m_stack->setVisible(editor);
    m_empty->setVisible(!editor);
    m_conflictBar->setVisible(editor && editor->file().isInConflict());
    m_lostBar->setVisible(editor && editor->file().state().lost);
}

void EditorTabs::goTo(const Place& place)
{
    if (!place.file.empty() && m_workspace.attempt([&] { m_workspace.files.show(place.file); }))
        current()->goTo(place.line, place.column);
}

void EditorTabs::link(const Place& place)
{
    if (Document* document = m_workspace.files.find(place.file))
        m_workspace.files.setCurrent(document);
    for (Editor* editor : m_stack->findChildren<Editor*>())
        editor->link(editor->file().path() == place.file ? std::vector{place.line - 1} : std::vector<int>());
}

void EditorTabs::zoom(int steps)
{
    m_zoom = steps == 0 ? 0 : std::clamp(m_zoom + steps, -4, 20);
    for (Editor* editor : m_stack->findChildren<Editor*>()) {
        editor->zoomTo(m_zoom);
        editor->fitMargin();
    }
}

void EditorTabs::showNeighbour(int step)
{
    if (m_tabs->count() > 0)
        m_tabs->setCurrentIndex((m_tabs->currentIndex() + m_tabs->count() + step) % m_tabs->count());
}

bool EditorTabs::save(Document* document, bool askForName)
{
    OpenFiles& files = m_workspace.files;
    std::string path;
    if (askForName || files.needsName(document)) {
        const QString suggestion = files.needsName(document)
                                       ? QDir::current().filePath(fileNameOf(document->path()))
                                       : qt(document->path());
        path = askSavePath(this, tr("Save As"), suggestion,
                           tr("Files of this kind (*%1)").arg(qt(extensionOf(document->path()))))
                   .toStdString();
        if (path.empty())
            return false;
    }
    if (!m_workspace.attempt([&] { path.empty() ? files.save(document) : files.saveAs(document, path); }))
        return false;
    m_workspace.preferences.addRecentFile(qt(document->path()));
    emit m_workspace.noted(tr("Saved %1").arg(qt(document->path())));
    return true;
}

bool EditorTabs::close(Document* document)
{
    const std::vector<Document*> group = m_workspace.files.closingWith(document);
    for (Document* member : group) {
        if (!member->isModified())
            continue;
        QMessageBox question(QMessageBox::Question, tr("Close"),
                             tr("Save the changes to %1?").arg(fileNameOf(member->path())),
                             QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, this);
        question.setTextFormat(Qt::PlainText);
        const int answer = question.exec();
        if (answer == QMessageBox::Cancel || (answer == QMessageBox::Save && !save(member, false)))
            return false;
    }
    for (Document* member : group)
        m_workspace.files.close(member);
    return true;
}

} // namespace ks
