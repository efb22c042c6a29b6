// Compiles OpenCL C for an AMD GPU that is not there, with clang and ROCm's device libraries on this machine.
#pragma once

#include "engine/client/compile/Building.h"

namespace ks {

/// Empty unless the device libraries are installed.
std::vector<std::string> amdArchitectures();
/// Gives the kernels, their resources and the assembly. Fails, naming the package, if something is missing.
void buildForAmd(const Program& program, const std::string& architecture, BuiltProgram& built,
                 const std::stop_token& stop);
/// From the metadata at the end of clang's assembly.
std::vector<Kernel> amdKernelsIn(std::string_view assembly, const std::string& architecture);

} // namespace ks
