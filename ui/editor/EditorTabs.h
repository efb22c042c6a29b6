// An editor for each open document. A kernel and its experiment share a tab, with a switch between them.
#pragma once

#include "model/Workspace.h"
#include "ui/editor/Navigation.h"

#include <QWidget>

class QButtonGroup;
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

    const Navigation& navigation() const { return m_navigation; }
    /// Between the current kernel and its experiment.
    void showPartner();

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
    void refreshTabs();
    QWidget* createSwitch();
    /// The document that a tab is named after: for an experiment, its first kernel if that is open.
    Document* leaderOf(Document* document) const;
    /// Null if it has a tab to itself.
    Document* partnerOf(Document* document) const;
    QWidget* createConflictBar();
    QWidget* createLostBar();

    Workspace& m_workspace;
    QTabBar* m_tabs;
    std::vector<Document*> m_leaders; ///< Of each tab.
    QButtonGroup* m_switch;
    QStackedWidget* m_stack;
    Navigation m_navigation;
    FindBar* m_findBar;
    QWidget* m_conflictBar;
    QWidget* m_lostBar;
    QWidget* m_empty;
    int m_zoom = 0;
};

} // namespace ks
