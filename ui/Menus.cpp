#include "ui/Menus.h"

#include "engine/client/export/ExportPlan.h"
#include "engine/common/base/Version.h"
#include "engine/common/device/BackendFacts.h"
#include "model/QtText.h"
#include "model/files/Examples.h"
#include "model/playground/ExperimentActions.h"
#include "ui/FileDialogs.h"
#include "ui/MainWindow.h"
#include "ui/ManualWindow.h"
#include "ui/SettingsDialog.h"
#include "ui/capture/CaptureDialog.h"
#include "ui/editor/Assistant.h"
#include "ui/editor/Editor.h"
#include "ui/editor/EditorTabs.h"
#include "ui/editor/FindBar.h"
#include "ui/explorer/ExplorerPage.h"
#include "ui/playground/PlayBar.h"
#include "ui/playground/PlaygroundPage.h"
#include "ui/playground/RunBar.h"
#include "ui/theme/Icons.h"

#include <QApplication>
#include <QFileDialog>
#include <QMenuBar>
#include <QMessageBox>
#include <QProcess>

namespace ks {
namespace {

class Menus : public QObject {
    Q_DECLARE_TR_FUNCTIONS(Menus)
public:
    explicit Menus(MainWindow& window)
        : QObject(&window),
          m_window(window),
          m_workspace(window.workspace()),
          m_editors(window.playground().editors())
    {
        QMenuBar* bar = window.menuBar();
        fillFile(*bar->addMenu(tr("&File")));
        fillEdit(*bar->addMenu(tr("&Edit")));
        fillView(*bar->addMenu(tr("&View")));
        fillGo(*bar->addMenu(tr("&Go")));
        fillRun(*bar->addMenu(tr("&Run")));
        offer(*bar->addMenu(tr("E&xamples")), examples,
              [this](const std::string& path) { m_workspace.open(path); });
        fillHelp(*bar->addMenu(tr("&Help")));
        connect(&m_workspace.files, &OpenFiles::currentChanged, this, &Menus::enable);
        for (QAction* page : window.pageActions())
            connect(page, &QAction::toggled, this, &Menus::enable);
    }

private:
    /// The editor's shortcuts yield to other pages' commands that use the same keys.
    void enable()
    {
        for (QAction* action : m_needEditor)
            action->setEnabled(m_workspace.files.current() && m_window.playground().isVisibleTo(&m_window));
    }

    QAction* forEditor(QMenu& menu, const QString& text, const QKeySequence& keys,
                       const std::function<void()>& act)
    {
        return m_needEditor.emplace_back(menu.addAction(text, keys, this, act));
    }

    void offer(QMenu& menu, std::vector<Example> (*list)(),
               const std::function<void(const std::string&)>& open)
    {
        connect(&menu, &QMenu::aboutToShow, this, [this, &menu, list, open] {
            if (!menu.isEmpty())
                return;
            for (const Backend backend : allBackends) {
                QMenu* language = menu.addMenu("&" + qt(factsOf(backend).title));
                for (const Example& example : list()) {
                    if (example.paths.contains(backend))
                        language->addAction(example.name + '\t' + example.description, this,
                                            [open, file = example.pathFor(backend)] { open(file); });
                }
            }
        });
    }

    void create(const std::string& from)
    {
        if (m_workspace.attempt([&] { m_workspace.files.createFrom(from); }))
            emit m_workspace.opened();
    }

    void askAndOpen()
    {
        for (const QString& path : QFileDialog::getOpenFileNames(
                 &m_window, tr("Open"), {},
                 tr("Kernels, experiments and reports (%1 *.h *.json *.txt);;All files (*)")
                     .arg(kernelPatterns())))
            m_workspace.open(path.toStdString());
    }

    void fillFile(QMenu& menu)
    {
        menu.addAction(icon(Icon::New), tr("&New Kernel"), QKeySequence::New, this, [this] {
            if (const std::vector<Example> all = templates(); !all.empty())
                create(all.front().pathFor(m_workspace.language));
        });
        offer(*menu.addMenu(tr("New from &Template")), templates,
              [this](const std::string& path) { create(path); });
        menu.addAction(tr("New &Window"), this,
                       [] { QProcess::startDetached(QApplication::applicationFilePath(), {}); });
        menu.addAction(icon(Icon::Open), tr("&Open…"), QKeySequence::Open, this, &Menus::askAndOpen);
        QMenu* recent = menu.addMenu(tr("Open &Recent"));
        connect(&menu, &QMenu::aboutToShow, this, [this, recent] {
            recent->clear();
            for (const QString& path :
                 m_workspace.preferences.value(Preferences::Key::RecentFiles).toStringList())
                recent->addAction(QString(path).replace("&", "&&"), this,
                                  [this, path] { m_workspace.open(path.toStdString()); });
            recent->setEnabled(!recent->isEmpty());
        });
        menu.addSeparator();
        forEditor(menu, tr("&Save"), QKeySequence::Save, [this] {
            m_editors.save(m_workspace.files.current(), false);
        })->setIcon(icon(Icon::Save));
        forEditor(menu, tr("Save &As…"), Qt::CTRL | Qt::SHIFT | Qt::Key_S,
                  [this] { m_editors.save(m_workspace.files.current(), true); });
        forEditor(menu, tr("&Close"), Qt::CTRL | Qt::Key_W,
                  [this] { m_editors.close(m_workspace.files.current()); });
        menu.addSeparator();
        fillOwnCode(menu);
        menu.addSeparator();
        const ExplorerPage::Actions& explorer = m_window.explorer().menuActions();
        menu.addActions({explorer.pasteReport, explorer.exportReport, explorer.exportAnonymous,
                         m_window.runBar().commands().exportResult, explorer.removeEntry});
        menu.addSeparator();
        menu.addAction(icon(Icon::Settings), tr("Settin&gs…"), Qt::CTRL | Qt::Key_Comma, this,
                       [this] { (new SettingsDialog(m_workspace.preferences, &m_window))->show(); });
        menu.addAction(tr("&Quit"), Qt::CTRL | Qt::Key_Q, &m_window, &QWidget::close);
    }

    /// The ways in from the user's own program, and back out to it.
    void fillOwnCode(QMenu& menu)
    {
        ExperimentActions* actions = &m_workspace.actions;
        menu.addAction(icon(Icon::Terminal), tr("Capt&ure…"), this, [this] {
            auto* dialog = m_window.findChild<CaptureDialog*>();
            dialog = dialog ? dialog : new CaptureDialog(m_workspace, &m_window);
            dialog->show();
            dialog->activateWindow();
        });
        QAction* attach = menu.addAction(tr("Attac&h Source…"), this, [this, actions] {
            askOpenPath(&m_window, tr("Attach Source"),
                        tr("Kernels (%1);;All files (*)").arg(kernelPatterns().section(' ', 1)),
                        [actions](const QString& path) { actions->attachSource(path.toStdString()); });
        });
        const auto follow = [attach, actions] { attach->setEnabled(actions->isBinary()); };
        for (const auto signal : {&CurrentExperiment::switched, &CurrentExperiment::edited})
            connect(&m_workspace.experiment, signal, this, follow);
        follow();
        forEditor(menu, tr("Add P&ython Reference"), {}, [actions] { actions->addPythonReference(); });
        forEditor(menu, tr("E&xport Program…"), {}, [this, actions] {
            QStringList filters;
            for (const exporting::Format& format : exportFormatsOf(m_workspace.devices.backend()))
                filters << QString("%1 (*%2)").arg(qt(format.title), qt(format.extension));
            const Document* experiment = m_workspace.experiment.document();
            const QString name =
                "run_" + (experiment ? fileNameOf(experiment->path()).section('.', 0, 0) : "kernel");
            if (const QString path = askSavePath(&m_window, tr("Export Program"), name, filters.join(";;"));
                !path.isEmpty())
                actions->exportProgram(path.toStdString());
        })->setIcon(icon(Icon::Export));
    }

    void fillEdit(QMenu& menu)
    {
        forEditor(menu, tr("&Undo"), QKeySequence::Undo, [this] { m_window.playground().undo(false); });
        forEditor(menu, tr("&Redo"), Qt::CTRL | Qt::SHIFT | Qt::Key_Z,
                  [this] { m_window.playground().undo(true); });
        menu.addSeparator();
        // The focused widget has these keys already; the menu only names them.
        for (const auto& [text, slot] : {std::pair(tr("Cu&t\tCtrl+X"), "cut"),
                                         {tr("&Copy\tCtrl+C"), "copy"},
                                         {tr("&Paste\tCtrl+V"), "paste"}}) {
            forEditor(menu, text, {}, [this, name = slot] {
                if (QWidget* focused = m_window.focusWidget();
                    focused && focused->metaObject()->indexOfSlot(QByteArray(name) + "()") >= 0)
                    QMetaObject::invokeMethod(focused, name);
            });
        }
        menu.addAction(m_window.runBar().commands().copyCommand);
        menu.addMenu(tr("Copy &Device"))->addActions(m_window.explorer().menuActions().copy);
        menu.addSeparator();
        forEditor(menu, tr("&Find…"), QKeySequence::Find, [this] {
            m_editors.findBar().open(false);
        })->setIcon(icon(Icon::Search));
        forEditor(menu, tr("Find &Next"), Qt::Key_F3, [this] { m_editors.findBar().findNext(false); });
        forEditor(menu, tr("Find Pre&vious"), Qt::SHIFT | Qt::Key_F3,
                  [this] { m_editors.findBar().findNext(true); });
        forEditor(menu, tr("R&eplace…"), Qt::CTRL | Qt::Key_H, [this] { m_editors.findBar().open(true); });
        forEditor(menu, tr("Find in &All Files…"), Qt::CTRL | Qt::SHIFT | Qt::Key_F, [this] {
            m_editors.findBar().open(false);
            if (const TextQuery query = m_editors.findBar().query(); !query.text.isEmpty())
                m_editors.navigation().findInFiles(query);
        });
        forEditor(menu, tr("Rena&me…"), Qt::Key_F2, [this] { m_editors.navigation().rename(); });
        menu.addSeparator();
        forEditor(menu, tr("Complete &Word"), Qt::CTRL | Qt::Key_Space,
                  [this] { m_editors.current()->findChild<Assistant*>()->complete(); });
        forEditor(menu, tr("To&ggle Comment"), Qt::CTRL | Qt::Key_Slash,
                  [this] { m_editors.current()->toggleComment(); });
    }

    void fillView(QMenu& menu)
    {
        menu.addActions(m_window.pageActions());
        menu.addSeparator();
        const ExplorerPage::Actions& explorer = m_window.explorer().menuActions();
        for (QAction* action :
             {explorer.addMachine, explorer.refresh, explorer.compareAll, explorer.doctor}) {
            menu.addAction(action);
            connect(action, &QAction::triggered, this, [this] { m_window.showPage(&m_window.explorer()); });
        }
        menu.addSeparator();
        forEditor(menu, tr("&Next Tab"), Qt::CTRL | Qt::Key_PageDown, [this] { m_editors.showNeighbour(1); });
        forEditor(menu, tr("Pre&vious Tab"), Qt::CTRL | Qt::Key_PageUp,
                  [this] { m_editors.showNeighbour(-1); });
        forEditor(menu, tr("Next P&ane"), Qt::Key_F6, [this] { m_window.playground().focusNextPane(); });
        forEditor(menu, tr("Zoom &In"), {}, [this] {
            m_editors.zoom(1);
        })->setShortcuts({Qt::CTRL | Qt::Key_Plus, Qt::CTRL | Qt::Key_Equal});
        forEditor(menu, tr("Zoom &Out"), Qt::CTRL | Qt::Key_Minus, [this] { m_editors.zoom(-1); });
        forEditor(menu, tr("Actual &Size"), Qt::CTRL | Qt::Key_0, [this] { m_editors.zoom(0); });
        menu.addSeparator();
        menu.addAction(m_window.playground().maximiseAction());
        menu.addAction(tr("Reset &Layout"), this, [this] { m_window.restoreLayout({}); });
    }

    void fillGo(QMenu& menu)
    {
        const Navigation* go = &m_editors.navigation();
        menu.addAction(tr("Go to &File…"), Qt::CTRL | Qt::Key_P, this, [go] { go->quickOpen(); });
        menu.addAction(tr("Run a &Command…"), Qt::CTRL | Qt::SHIFT | Qt::Key_P, this,
                       [this, go] { go->runCommand(*m_window.menuBar()); });
        menu.addSeparator();
        forEditor(menu, tr("Go to &Line…"), Qt::CTRL | Qt::Key_G, [go] { go->goToLine(); });
        forEditor(menu, tr("Go to &Definition"), Qt::Key_F12, [go] { go->goToDefinition(); });
        forEditor(menu, tr("Find &References"), Qt::SHIFT | Qt::Key_F12, [go] { go->findReferences(); });
        forEditor(menu, tr("Kernel or &Experiment"), Qt::CTRL | Qt::Key_E,
                  [this] { m_editors.showPartner(); });
    }

    void fillRun(QMenu& menu)
    {
        const RunBar::Actions& commands = m_window.runBar().commands();
        menu.addActions(
            {commands.run, commands.stop, commands.live, commands.tune, commands.check, commands.vary});
        menu.addSeparator();
        menu.addActions({commands.profile, commands.trace, commands.steps});
        menu.addActions(m_window.playground().playBar().commands());
        menu.addSeparator();
        menu.addActions({commands.pin, commands.interleave, commands.interleaveFile, commands.restore,
                         commands.clearHistory});
        menu.addSeparator();
        menu.addActions({commands.coldCache, commands.backToBack});
    }

    void fillHelp(QMenu& menu)
    {
        menu.addAction(icon(Icon::Info), tr("&Manual"), Qt::Key_F1, this,
                       [this] { ManualWindow::open(m_window, "README.md"); });
        for (const auto& [title, page] : {std::pair(tr("&Tutorial"), "docs/tutorial.md"),
                                          {tr("The &Playground and Its Keys"), "docs/playground.md"},
                                          {tr("The &Experiment File"), "docs/experiments.md"}})
            menu.addAction(title, this, [this, file = page] { ManualWindow::open(m_window, file); });
        menu.addSeparator();
        menu.addAction(tr("&About Kernelscope"), this, [this] {
            QMessageBox::about(&m_window, tr("About Kernelscope"),
                               tr("<h3>Kernelscope %1</h3><p>Shows what OpenCL and CUDA devices can do, and "
                                  "runs, checks and times kernels with no host code.</p>"
                                  "<p>Free software under the GNU GPL, version 3 or later.</p>")
                                   .arg(qt(productVersion())));
        });
    }

    MainWindow& m_window;
    Workspace& m_workspace;
    EditorTabs& m_editors;
    std::vector<QAction*> m_needEditor;
};

} // namespace

void createMenus(MainWindow& window)
{
    new Menus(window);
}

} // namespace ks
