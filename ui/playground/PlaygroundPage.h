// The Playground: examples and history, the editor over its forms, and the results beside them.
#pragma once

#include "model/Workspace.h"

#include <QWidget>

class QSplitter;
class QTabWidget;

namespace ks {

class EditorTabs;
class RunBar;

class PlaygroundPage : public QWidget {
    Q_OBJECT
public:
    PlaygroundPage(Workspace& workspace, RunBar& bar);

    EditorTabs& editors() const { return *m_editors; }
    /// Of the experiment while the focus is in a form; else of the current tab.
    void undo(bool redo);
    /// Gives a data file to a buffer, and asks to which if several could take it.
    void takeInput(const std::string& path, QPoint menuPosition);
    /// Moves the focus on to the next of the editor, the forms, the results and the messages.
    void focusNextPane();

    QVariantList layoutState() const;
    /// An empty state gives the first layout.
    void restoreLayout(const QVariantList& state);

private:
    QTabWidget* createForms();
    QTabWidget* createResults(RunBar& bar);

    Workspace& m_workspace;
    EditorTabs* m_editors;
    QTabWidget* m_forms;
    QTabWidget* m_results;
    QTabWidget* m_messages;
    std::vector<std::pair<QSplitter*, QList<int>>> m_splitters; ///< With their first shares.
};

} // namespace ks
