// The current experiment's files, and below them its folder.
#pragma once

#include "model/Workspace.h"

#include <QTreeWidget>

namespace ks {

class FileTree : public QTreeWidget {
    Q_OBJECT
public:
    explicit FileTree(Workspace& workspace);

private:
    void refresh();
    void list(QTreeWidgetItem* folder);
    QTreeWidgetItem* addEntry(QTreeWidgetItem* parent, const QString& path, bool hasEntries);

    Workspace& m_workspace;
    QTreeWidgetItem *m_own, *m_folder;
    std::vector<std::string> m_paths;
};

} // namespace ks
