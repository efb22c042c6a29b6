// Gives OpenCL parameters their types, where the driver gave only a name. The device decides: small kernels
// report which macros its compiler defines, and where it puts each field.
#pragma once

#include "engine/client/compile/Compiler.h"

namespace ks {

/// `outline` is the source's outlineHash(): the probes run again only if that changes.
void resolveOpenClTypes(std::vector<Kernel>& kernels, const Program& program, const std::string& outline,
                        const Compiler& compiler);

} // namespace ks
