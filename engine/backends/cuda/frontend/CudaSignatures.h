// Gets the names and types of CUDA parameters from a second build, for debugging, of the source's outline.
#pragma once

#include "engine/backends/cuda/frontend/Dwarf.h"
#include "engine/client/compile/Compiler.h"

namespace ks {

/// Compiles only if the outline is new. Null if that fails.
std::shared_ptr<const Signatures> cudaSignatures(const Program& program, const Compiler& compiler);

/// Fails where a size differs from that in the build that will run.
void applySignatures(std::vector<Kernel>& kernels, const Signatures& signatures);

} // namespace ks
