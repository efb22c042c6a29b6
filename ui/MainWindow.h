// Assembles the window: its pages, their tools, and the status bar.
#pragma once

#include "model/Workspace.h"
#include "ui/SplitterShares.h"

#include <QMainWindow>

class QActionGroup;
class QBoxLayout;
class QStackedWidget;

namespace ks {

class BenchPage;
class ExplorerPage;
class Label;
class PlaygroundPage;
class RunBar;
enum class Icon;

class MainWindow : public QMainWindow {
    Q_OBJECT
public:
    explicit MainWindow(Workspace& workspace);

    Workspace& workspace() const { return m_workspace; }
    ExplorerPage& explorer() const { return *m_explorer; }
    PlaygroundPage& playground() const { return *m_playground; }
    RunBar& runBar() const { return *m_runBar; }
    QList<QAction*> pageActions() const;
    void showPage(QWidget* page);
    /// Sizes the panes of all pages; an empty list gives the first sizes.
    void restoreLayout(const QVariantList& state);

    /// Brings back the tabs and edits of the last window, then opens these files.
    void start(const std::vector<std::string>& files);

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    /// `tools` shows beside the page's button while the page does; it may be null.
    void addPage(QWidget* page, Icon picture, const QString& title, QWidget* tools = nullptr);
    void createStatusBar();
    void runFirstExample(const Target& target);
    void showTitle();
    void copyCommand();

    Workspace& m_workspace;
    QActionGroup* m_pageActions;
    QBoxLayout* m_pageButtons = nullptr;
    QStackedWidget* m_pages = nullptr;
    QStackedWidget* m_tools = nullptr;
    ExplorerPage* m_explorer = nullptr;
    RunBar* m_runBar = nullptr;
    PlaygroundPage* m_playground = nullptr;
    BenchPage* m_bench = nullptr;
    SplitterShares m_splitters; ///< In the order of the stored layout, so a new one goes last.
};

} // namespace ks
