// The commands that walk a trace.
#pragma once

#include "model/Workspace.h"

#include <QMenu>

namespace ks {

/// Its actions also serve as the Trace pane's buttons.
QMenu* newTraceMenu(Workspace& workspace, QWidget* parent);

} // namespace ks
