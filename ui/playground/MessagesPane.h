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

private:
    void showProblems();
    void showOutput();
    void log(const QString& line);

    Workspace& m_workspace;
    QListWidget* m_problems;
    QPlainTextEdit* m_output;
    QPlainTextEdit* m_log;
    std::string m_shownOutput;
};

} // namespace ks
