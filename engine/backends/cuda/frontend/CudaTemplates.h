// Finds a file's kernel templates, and instances of them to build.
#pragma once

#include "engine/backends/cuda/frontend/CudaBuild.h"
#include "engine/client/compile/FrontEnd.h"

namespace ks {

/// Lists the templates in `built`, and builds the program with the instances that the host code reaches. A
/// template that has none gets one with guessed arguments.
CudaBuild buildWithInstances(CudaBuilder& builder, const Program& program, const BuildContext& context,
                             BuiltProgram& built);

} // namespace ks
