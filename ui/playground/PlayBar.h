// Play, Pause, Step and Reset. It shows only for an experiment that can be played.
#pragma once

#include "model/Workspace.h"

#include <QWidget>

namespace ks {

class PlayBar : public QWidget {
    Q_OBJECT
public:
    explicit PlayBar(Workspace& workspace);

    const QList<QAction*>& commands() const { return m_commands; }

private:
    QList<QAction*> m_commands;
};

} // namespace ks
