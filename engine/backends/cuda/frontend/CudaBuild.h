// Compiles a .cu file as it is, host code and all.
#pragma once

#include "engine/backends/cuda/frontend/Dwarf.h"
#include "engine/client/compile/Compiler.h"

namespace ks {

struct CudaBuild {
    Program program; ///< As it was compiled in the end.
    std::shared_ptr<const Build> build;
    std::shared_ptr<const Signatures> signatures;
    std::vector<Diagnostic> setAside; ///< The errors of declarations that were taken for the host's.
};

/// NVRTC knows no host code, so that is blanked out; nvcc is the fallback where it is installed.
/// `chosen` is the experiment's `compiler`. With `offerInstances`, the templates that the host launches are
/// instantiated too.
CudaBuild buildCuda(Program program, const std::string& chosen, bool offerInstances,
                    const Compiler& compiler);

} // namespace ks
