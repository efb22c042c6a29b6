// Problems, the kernel's printf, and a log of what was run.
#pragma once

#include "model/Workspace.h"

#include <QTabWidget>

class QPlainTextEdit;
class QListWidget;

namespace ks {

class MessagesPane : public QTabWidget {
    Q_OBJECT
public:
    explicit MessagesPane(Workspace& workspace);

signals:
    void placeChosen(const ks::Place& place);
    /// The height that shows all the problems of a check or a failed run; 0 once there are none.
    void heightWanted(int height);

private:
    void showProblems();
    void bringUpProblems();
    void showOutput();
    void log(const QString& line);

    Workspace& m_workspace;
    QListWidget* m_problems;
    QPlainTextEdit* m_output;
    QPlainTextEdit* m_log;
    std::string m_shownOutput;
};

} // namespace ks
