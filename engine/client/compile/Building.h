// Takes a set of source files to a program whose kernels' parameters are known.
#pragma once

#include "engine/client/compile/Compiler.h"
#include "engine/common/plan/Names.h"
#include "engine/common/source/FlatSource.h"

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

/// For front ends: takes the key, the kernels and the diagnostics of a compile.
void takeBuild(BuiltProgram& built, const Program& program, const Build& build);

/// False for the kernels of a binary that gives its parameters only numbers.
bool namesParameters(const std::vector<Kernel>& kernels);

} // namespace ks
