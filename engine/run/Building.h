// Takes a set of source files to a program whose kernels' parameters are known.
#pragma once

#include "engine/core/run/Names.h"
#include "engine/core/source/FlatSource.h"
#include "engine/run/Compiler.h"

#include <set>

namespace ks {

struct BuildOrder {
    std::vector<std::string> sources;
    std::vector<std::string> kernels; ///< The names that launches ask for; one may be empty.
    std::string architecture;         ///< Empty for the device's own.
    bool isReference = false;
    bool lineTables = false; ///< For OpenCL, where they need a build of their own.
};

struct BuiltProgram {
    std::string key, compiler;
    bool succeeded = false;
    bool named = true; ///< False for a binary that does not name its parameters.
    FlatSource source; ///< Its text is empty for a binary.
    std::vector<Diagnostic> diagnostics;
    std::vector<Kernel> kernels;
    std::vector<Variable> variables;
    std::set<std::string> constants;
};

BuiltProgram buildProgram(const Draft& draft, const BuildOrder& order, Names& names,
                          const Compiler& compiler);

} // namespace ks
