// The commands that go somewhere or do something by its name.
#pragma once

#include "model/editor/TextSearch.h"

#include <QCoreApplication>

class QMenuBar;

namespace ks {

class EditorTabs;
class Workspace;

class Navigation {
    Q_DECLARE_TR_FUNCTIONS(Navigation)
public:
    Navigation(Workspace& workspace, EditorTabs& editors) : m_workspace(workspace), m_editors(editors) {}

    /// The experiment's files, those in its folder, recent ones and the examples.
    void quickOpen() const;
    void runCommand(const QMenuBar& menus) const;

    // These need a current editor.
    void goToLine() const;
    void goToDefinition() const;
    void findReferences() const;
    void rename() const;
    /// In the experiment's files and all that are open.
    void findInFiles(const TextQuery& query) const;

private:
    void offerPlaces(const QString& prompt, const std::vector<Place>& places) const;
    std::string textOf(const std::string& path) const;

    Workspace& m_workspace;
    EditorTabs& m_editors;
};

} // namespace ks
