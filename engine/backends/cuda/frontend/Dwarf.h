// Reads the names and layouts of CUDA kernels' parameters from a cubin that was built with -G.
#pragma once

#include "engine/common/base/Bytes.h"
#include "engine/common/plan/RunSpec.h"

#include <set>

namespace ks {

struct Signatures {
    std::map<std::string, std::vector<Parameter>> kernels; ///< By symbol.
    std::vector<Variable> variables;
    std::set<std::string> constants;  ///< The names of those variables that are __constant__.
    std::set<std::string> incomplete; ///< Structs that are only pointed to, and so have no members here.
};

Signatures readDwarf(Bytes cubin);

/// The source files that a cubin with line information names.
std::set<std::string> filesInLineTables(Bytes cubin);

} // namespace ks
