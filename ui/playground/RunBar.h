// The device chooser and the commands that run the current experiment.
#pragma once

#include "model/Workspace.h"

#include <QWidget>

class QComboBox;

namespace ks {

class RunBar : public QWidget {
    Q_OBJECT
public:
    struct Actions {
        QAction *run, *stop, *live, *tune, *check, *vary, *interleave, *interleaveFile, *pin, *restore,
            *clearHistory, *coldCache, *backToBack, *copyCommand, *exportResult, *profile, *trace, *steps;
    };

    explicit RunBar(Workspace& workspace);

    const Actions& commands() const { return m_actions; }

private:
    void createActions();
    QAction* createVaryAction();
    void showDevices();
    void showState();

    Workspace& m_workspace;
    Actions m_actions{};
    QComboBox* m_devices;
};

} // namespace ks
