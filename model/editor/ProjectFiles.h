// The files around the current experiment.
#pragma once

#include "model/Workspace.h"

namespace ks {

/// The experiment, its sources, its script and the headers that were built.
std::vector<std::string> filesOfExperiment(const Workspace& workspace);
/// That of the current experiment; empty for an example, or for one that has no place yet.
QString projectFolder(const Workspace& workspace);

/// "*.h" and its like, for all that the editor opens.
QStringList editablePatterns();
/// As many as can be listed in a moment.
QStringList editableFilesBelow(const QString& folder);

/// A file of the current experiment gets a tab; any other is opened with an experiment of its own.
void openInProject(Workspace& workspace, const std::string& path);

} // namespace ks
