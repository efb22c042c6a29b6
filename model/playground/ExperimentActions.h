// What ties the current experiment to the user's own code: a Python reference, a binary's source, an exported
// program.
#pragma once

#include "model/BackgroundJob.h"

namespace ks {

class Workspace;

/// Each reports through the workspace's signals.
class ExperimentActions : public QObject {
    Q_OBJECT

public:
    explicit ExperimentActions(Workspace& workspace);

    /// Shows the script, which starts as a skeleton if there is none.
    void addPythonReference();
    bool isBinary() const;
    void attachSource(const std::string& path);
    /// With the winner's values, if a tuning of the present text is shown.
    void exportProgram(const std::string& path);

private:
    /// Says what is missing if there is no experiment or no compiler for it.
    bool isReady();

    Workspace& m_workspace;
    BackgroundJob m_job;
};

} // namespace ks
