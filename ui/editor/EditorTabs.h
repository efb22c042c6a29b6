// A tab and an editor for each open document.
#pragma once

#include "model/Workspace.h"

#include <QWidget>

class QStackedWidget;
class QTabBar;

namespace ks {

class Editor;
class FindBar;

class EditorTabs : public QWidget {
    Q_OBJECT
public:
    explicit EditorTabs(Workspace& workspace);

    Editor* current() const;
    Editor* editorOf(const Document* document) const;
    FindBar& findBar() const { return *m_findBar; }

    /// Opens the file if need be.
    void goTo(const Place& place);
    /// Marks the line that some generated code came from; an empty place marks none.
    void link(const Place& place);
    /// 0 goes back to the font's own size.
    void zoom(int steps);
    void showNeighbour(int step);

    /// These ask for what they need; false if the user cancels or the save fails.
    bool save(Document* document, bool askForName);
    bool close(Document* document);

signals:
    void cursorMoved(const ks::Place& place);

private:
    void add(Document* document);
    void remove(Document* document);
    void refresh();
    QWidget* createConflictBar();
    QWidget* createLostBar();

    Workspace& m_workspace;
    QTabBar* m_tabs;
    QStackedWidget* m_stack; ///< In the order of the tabs.
    FindBar* m_findBar;
    QWidget* m_conflictBar;
    QWidget* m_lostBar;
    QWidget* m_empty;
    int m_zoom = 0;
};

} // namespace ks
