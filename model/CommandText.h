// The command line that does what a page of the window shows.
#pragma once

#include "model/Workspace.h"
#include "model/explorer/DeviceTreeModel.h"

namespace ks {

struct CommandText {
    QString command;      ///< Quoted for a POSIX shell.
    bool complete = true; ///< False if it misses edits that are not saved and that no flag can carry.
};

/// `tune` while a tuning is shown, `trace` or `profile` while that is on, and else `run`. Unsaved changes to
/// [args] become --set.
CommandText playgroundCommand(const Workspace& workspace);

/// `compare` for the first two devices, or else `devices` for the first place.
QString devicesCommand(std::vector<TreePlace> places);
QString doctorCommand(const DeviceCatalog& catalog);
QString benchCommand(const Target& target);

} // namespace ks
