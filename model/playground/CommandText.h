// The command line that does what the Playground would.
#pragma once

#include "model/Workspace.h"

namespace ks {

struct CommandText {
    QString command;      ///< Quoted for a POSIX shell.
    bool complete = true; ///< False if it misses edits that are not saved and that no flag can carry.
};

/// `verb` is "run" or "tune". Unsaved changes to [args] become --set.
CommandText commandText(const Workspace& workspace, const QString& verb);

} // namespace ks
