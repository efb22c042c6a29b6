// Chooses the architecture that Resources and Code are for.
#pragma once

#include "model/Workspace.h"

class QComboBox;

namespace ks {

/// All such boxes show the same choice.
QComboBox* newArchitectureBox(Workspace& workspace);

} // namespace ks
