// Shows the profile's heat and the trace's values in the editors.
#pragma once

#include "model/Workspace.h"

namespace ks {

class EditorTabs;

/// The connections last as long as the editors.
void markSources(Workspace& workspace, EditorTabs& editors);

} // namespace ks
