// Gives OpenCL parameters their types, where the driver gave only a name. The device decides: small kernels
// report which macros its compiler defines, and where it puts each field.
#pragma once

#include "engine/client/compile/Compiler.h"

namespace ks {

/// The probes run again only if the program changes outside its kernels. A type that cannot be resolved stays
/// opaque.
void resolveOpenClTypes(std::vector<Kernel>& kernels, const Program& program, const Compiler& compiler);

/// -D and -U for libclang, so that it takes the branches of #if that the device's compiler takes.
std::vector<std::string> deviceMacros(const Compiler& compiler, const Program& program);

} // namespace ks
