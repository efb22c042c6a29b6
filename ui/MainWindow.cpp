#include "ui/MainWindow.h"

#include "engine/client/files/Files.h"
#include "model/CommandText.h"
#include "model/QtText.h"
#include "model/files/Examples.h"
#include "ui/Menus.h"
#include "ui/SettingsDialog.h"
#include "ui/bench/BenchPage.h"
#include "ui/editor/CaretRest.h"
#include "ui/editor/EditorTabs.h"
#include "ui/explorer/ExplorerPage.h"
#include "ui/forms/GroupRow.h"
#include "ui/playground/PlaygroundPage.h"
#include "ui/playground/RunBar.h"
#include "ui/theme/Parts.h"

#include <QActionGroup>
#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QDropEvent>
#include <QMimeData>
#include <QScreen>
#include <QSplitter>
#include <QStackedWidget>
#include <QStatusBar>
#include <QToolButton>

namespace ks {

using Key = Preferences::Key;

MainWindow::MainWindow(Workspace& workspace) : m_workspace(workspace), m_pageActions(new QActionGroup(this))
{
    Preferences& preferences = workspace.preferences;
    applyAppearance(preferences);
    setWindowIcon(icon(Icon::Logo, Tone::Accent));
    setAcceptDrops(true);
    new CaretRest(this);
    QWidget* buttons = newRow({}, 0);
    m_pageButtons = static_cast<QBoxLayout*>(buttons->layout());
    m_pageButtons->setContentsMargins(0, 0, 12, 0);
    QWidget* bar = newRow({buttons, m_tools = new QStackedWidget});
    static_cast<QBoxLayout*>(bar->layout())->setStretch(1, 1);
    setCentralWidget(new QWidget);
    newColumn(centralWidget(), {bar, newRule(), m_pages = new QStackedWidget, newRule()})->setStretch(2, 1);

    m_explorer = new ExplorerPage(workspace.catalog);
    m_runBar = new RunBar(workspace);
    m_playground = new PlaygroundPage(workspace, *m_runBar);
    addPage(m_explorer, Icon::Gpu, tr("&Devices"));
    addPage(m_playground, Icon::Code, tr("&Playground"), m_runBar);
    m_bench = new BenchPage(workspace.catalog);
    addPage(m_bench, Icon::Benchmark, tr("&Benchmarks"), m_bench->tools());
    m_splitters = m_playground->splitters() + m_explorer->splitters() + m_bench->splitters();
    createMenus(*this);
    createStatusBar();
    showPage(m_explorer);

    connect(&workspace, &Workspace::opened, this, [this] { showPage(m_playground); });
    const RunBar::Actions& commands = m_runBar->commands();
    for (const QAction* action :
         {commands.run, commands.tune, commands.check, commands.interleave, commands.interleaveFile})
        connect(action, &QAction::triggered, this, [this] { showPage(m_playground); });
    connect(&workspace.catalog, &DeviceCatalog::reportOpened, this, [this] {
        if (m_pages->currentWidget() != m_bench)
            showPage(m_explorer);
    });
    connect(commands.copyCommand, &QAction::triggered, this, &MainWindow::copyCommand);
    connect(m_bench, &BenchPage::experimentRequested, this,
            [this](const QString& path, const Target& target) {
                m_workspace.open(absolutePath(path.toStdString()));
                m_workspace.devices.choose(target);
            });
    connect(m_explorer, &ExplorerPage::exampleRequested, this, &MainWindow::runFirstExample);
    connect(&workspace.files, &OpenFiles::stateChanged, this, &MainWindow::showTitle);
    connect(&preferences, &Preferences::changed, this, [&preferences](Key key) {
        if (key == Key::Theme || key == Key::CodeFont)
            applyAppearance(preferences);
    });
    if (!restoreGeometry(preferences.value(Key::Geometry).toByteArray()))
        resize(QSize(1440, 880).boundedTo(screen()->availableSize()));
    restoreLayout(preferences.value(Key::Layout).toList());
}

void MainWindow::addPage(QWidget* page, Icon picture, const QString& title, QWidget* tools)
{
    QAction* action = m_pageActions->addAction(icon(picture), title);
    action->setCheckable(true);
    action->setShortcut(QKeySequence(Qt::CTRL | static_cast<Qt::Key>(Qt::Key_1 + m_pages->count())));
    connect(action, &QAction::triggered, this, [this, page] { showPage(page); });
    m_pageButtons->addWidget(newToolButton(action, true));
    m_pages->addWidget(page);
    m_tools->addWidget(tools ? tools : new QWidget);
}

QList<QAction*> MainWindow::pageActions() const
{
    return m_pageActions->actions();
}

void MainWindow::showPage(QWidget* page)
{
    if (m_pages->currentWidget() != page) {
        m_pages->setCurrentWidget(page);
        page->setFocus();
    }
    m_tools->setCurrentIndex(m_pages->currentIndex());
    pageActions().at(m_pages->currentIndex())->setChecked(true);
    showTitle();
}

void MainWindow::restoreLayout(const QVariantList& state)
{
    for (qsizetype index = 0; const auto& [splitter, shares] : m_splitters) {
        if (!splitter->restoreState(state.value(index++).toByteArray()))
            splitter->setSizes(shares);
    }
}

void MainWindow::createStatusBar()
{
    auto* message = new Label;
    auto* position = new Label({}, Tone::Muted);
    message->setObjectName("status");
    message->setElided(true);
    message->setContentsMargins(10, 0, 0, 0);
    position->setIndent(8);
    statusBar()->setSizeGripEnabled(false);
    statusBar()->setContentsMargins(0, 0, 10, 0);
    statusBar()->addWidget(message, 1);
    statusBar()->addPermanentWidget(position);
    auto* fade = new QTimer(this);
    fade->setSingleShot(true);
    connect(fade, &QTimer::timeout, message, &QLabel::clear);
    const auto say = [message, fade](const QString& text, Tone tone) {
        message->setText(text);
        message->setTone(tone);
        fade->start(tone == Tone::Bad ? 60'000 : 8'000);
    };
    connect(&m_workspace, &Workspace::noted, this, [say](const QString& text) { say(text, Tone::Text); });
    connect(&m_workspace, &Workspace::failed, this,
            [say](const Error& error) { say("⚠ " + qt(describe(error)), Tone::Bad); });
    for (const auto signal : {&DeviceCatalog::failed, &DeviceCatalog::linkBroke})
        connect(&m_workspace.catalog, signal, this,
                [say](const QString& text) { say("⚠ " + text, Tone::Bad); });
    connect(&m_workspace.files, &OpenFiles::currentChanged, position, &QLabel::clear);
    connect(m_pages, &QStackedWidget::currentChanged, position, &QLabel::clear);
    connect(&m_playground->editors(), &EditorTabs::cursorMoved, this, [this, position](const Place& place) {
        position->setText(tr("Line %1, column %2   %3")
                              .arg(place.line)
                              .arg(place.column)
                              .arg(qt(describe(m_workspace.files.current()->state().format))));
    });
}

void MainWindow::start(const std::vector<std::string>& files)
{
    if (const int recovered = m_workspace.recovery.restore(); recovered > 0) {
        showPage(m_playground);
        emit m_workspace.noted(tr("Unsaved edits are back, as they were in the last window."));
    }
    for (const std::string& file : files)
        m_workspace.open(file);
}

void MainWindow::runFirstExample(const Target& target)
{
    const std::vector<Example> all = examples();
    if (all.empty())
        return;
    m_workspace.open(all.front().pathFor(target.device.address.backend()));
    m_workspace.devices.choose(target);
    m_workspace.runner.run();
}

void MainWindow::showTitle()
{
    const Document* document =
        m_pages->currentWidget() == m_playground ? m_workspace.files.current() : nullptr;
    setWindowTitle(document ? tr("%1[*] – Kernelscope").arg(fileNameOf(document->path()))
                            : tr("Kernelscope[*]"));
    setWindowModified(document && document->isModified());
}

void MainWindow::copyCommand()
{
    const QWidget* page = m_pages->currentWidget();
    const CommandText text = page == m_playground ? playgroundCommand(m_workspace)
                             : page == m_bench    ? CommandText{m_bench->command()}
                                                  : CommandText{m_explorer->command()};
    if (text.command.isEmpty())
        return emit m_workspace.noted(page == m_bench ? tr("Choose a live device first.")
                                                      : tr("That needs an experiment with no errors."));
    QApplication::clipboard()->setText(text.command);
    emit m_workspace.noted(
        (text.complete ? tr("Copied: %1") : tr("Copied, but it misses what is not saved in a file: %1"))
            .arg(text.command));
}

/// Unsaved edits come back with the next window, so it asks only if they could not be kept.
void MainWindow::closeEvent(QCloseEvent* event)
{
    m_workspace.preferences.setValue(Key::Geometry, saveGeometry());
    m_playground->lendToMessages(0);
    QVariantList layout;
    for (const auto& [splitter, shares] : m_splitters)
        layout << splitter->saveState();
    m_workspace.preferences.setValue(Key::Layout, layout);
    const bool areKept = m_workspace.recovery.flush();
    while (!areKept && m_workspace.files.current()) {
        if (!m_playground->editors().close(m_workspace.files.current()))
            return event->ignore();
    }
    m_workspace.runner.stop();
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event)
{
    event->setAccepted(event->mimeData()->urls().value(0).isLocalFile());
}

void MainWindow::dropEvent(QDropEvent* event)
{
    if (const std::string data = draggedDataFile(*event); !data.empty())
        return m_playground->takeInput(data, mapToGlobal(event->position().toPoint()));
    for (const QUrl& url : event->mimeData()->urls())
        m_workspace.open(url.toLocalFile().toStdString());
}

} // namespace ks
