// Runs the current experiment under a checker, and hands what that finds to the list of problems.
#pragma once

#include "model/BackgroundJob.h"

namespace ks {

class Workspace;

class Checker : public QObject {
    Q_OBJECT

public:
    explicit Checker(Workspace& workspace);

    /// Starts a check, or stops the one that is under way.
    void setRunning(bool running);

signals:
    void runningChanged(bool running);

private:
    Workspace& m_workspace;
    BackgroundJob m_job;
};

} // namespace ks
