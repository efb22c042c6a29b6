// Keeps a kernel that needs an extension which the device lacks from stopping the others in its file.
#pragma once

#include "engine/client/compile/Building.h"

namespace ks {

/// For a build that failed. If missing extensions explain all its errors, the functions that need them are
/// blanked out, the program is built again, and their kernels are listed as unavailable.
void leaveOutUnsupportedKernels(Program& program, const Compiler& compiler, BuiltProgram& built);

} // namespace ks
