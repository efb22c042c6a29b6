// The examples, and the history of the current experiment.
#pragma once

#include "model/Workspace.h"
#include "model/files/Examples.h"

#include <QSplitter>

class QListView;

namespace ks {

class Sidebar : public QSplitter {
    Q_OBJECT
public:
    /// The actions apply to the shown run.
    Sidebar(Workspace& workspace, QAction* pin, QAction* restore, QAction* clear);

private:
    QWidget* createExamples();
    QWidget* createHistory(QAction* pin, QAction* restore, QAction* clear);

    Workspace& m_workspace;
};

} // namespace ks
