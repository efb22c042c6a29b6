// Takes a set of source files to a program whose kernels' parameters are known.
#pragma once

#include "engine/client/compile/Compiler.h"
#include "engine/common/plan/Names.h"
#include "engine/common/source/SourceFiles.h"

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
    bool named = true;  ///< False for a binary that does not name its parameters.
    SourceFiles source; ///< Its text is empty for a binary.
    std::vector<Diagnostic> diagnostics;
    std::vector<Kernel> kernels;
    std::vector<Variable> variables;
    std::set<std::string> constants;

    Program program;                  ///< As it was compiled, but with its host code.
    std::vector<GeneratedCode> code;  ///< Of a build that no worker holds.
    std::vector<Bytes> compiledFiles; ///< Its files without the host code, if any was left out.
    std::string architecture;
    std::vector<std::string>
        ownKernels; ///< The names of those that are not a header's, unavailable ones too.
    std::vector<KernelTemplate> templates;
    std::map<std::string, std::string> unavailable; ///< The extension that the device lacks, by kernel.
    Value::Table guessedMacros;
    std::vector<std::string> unresolved; ///< Macros and template parameters whose values are not known.
};

BuiltProgram buildProgram(const Draft& draft, const BuildOrder& order, Names& names,
                          const Compiler& compiler);

/// For front ends: takes the key, the kernels and the diagnostics of a compile.
void takeBuild(BuiltProgram& built, const Program& program, const Build& build);

/// The name to look up among the built kernels: `name`, or the file's only kernel if that is empty. Fails if
/// the kernel is unavailable on the device, or is a template with no instance.
std::string kernelToChoose(const BuiltProgram& built, const std::string& name, const Place& place);

} // namespace ks
