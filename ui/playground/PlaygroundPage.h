// The Playground: examples and history, the editor over its forms, and the results beside them.
#pragma once

#include "model/Workspace.h"
#include "ui/SplitterShares.h"

#include <QWidget>

class QTabWidget;

namespace ks {

class EditorTabs;
class PlayBar;
class RunBar;

class PlaygroundPage : public QWidget {
    Q_OBJECT
public:
    PlaygroundPage(Workspace& workspace, RunBar& bar);

    EditorTabs& editors() const { return *m_editors; }
    PlayBar& playBar() const { return *m_playBar; }
    /// Checked, it gives the results the whole page.
    QAction* maximiseAction() const { return m_maximise; }
    /// Of the experiment while the focus is in a form; otherwise of the current tab.
    void undo(bool redo);
    /// Gives a data file to a buffer, and asks to which if several could take it.
    void takeInput(const std::string& path, QPoint menuPosition);
    /// Moves the focus on to the next of the editor, the forms, the results, the messages and the sidebar.
    void focusNextPane();

    /// Up to half of their column. 0 gives the room back, unless the user has moved the splitter since.
    void lendToMessages(int height);
    const SplitterShares& splitters() const { return m_splitters; }

private:
    QTabWidget* createForms();
    QTabWidget* createResults(RunBar& bar);

    Workspace& m_workspace;
    EditorTabs* m_editors;
    PlayBar* m_playBar;
    QAction* m_maximise;
    QTabWidget* m_forms;
    QTabWidget* m_results;
    QTabWidget* m_messages;
    QWidget* m_sidebar;
    SplitterShares m_splitters;
    QList<int> m_sizesBeforeLending;
};

} // namespace ks
