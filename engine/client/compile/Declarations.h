// Finds the declarations of a source that stand outside any function or class, without compiling it.
#pragma once

#include "engine/common/source/Program.h"

#include <string>
#include <vector>

namespace ks {

/// Offsets count bytes.
struct Declaration {
    enum class Role {
        Kernel,
        Device, ///< Marked __device__, __constant__ or the like, perhaps through a macro.
        Host,   ///< In CUDA, a function or a variable with no such mark.
        Shared, ///< Types and constants, which either side may use.
    };

    Role role = Role::Shared;
    std::string name;  ///< Of a function.
    std::string scope; ///< Its namespaces: "a::b::".
    std::size_t begin = 0, end = 0;
    std::size_t bodyBegin = 0, bodyEnd = 0; ///< Within a function's braces; equal if it has none.
    int firstLine = 0, lastLine = 0;
    bool isTemplate = false;
    bool shapesTypes = false; ///< It is constexpr, or its result is deduced: a type may depend on its body.
};

std::vector<Declaration> findDeclarations(std::string_view text);
/// For each of a program's files.
using FileDeclarations = std::vector<std::vector<Declaration>>;
FileDeclarations findDeclarations(const Program& program);

using TextRange = std::pair<std::size_t, std::size_t>;

/// With spaces for the code within the ranges, which ascend. Lines, columns and preprocessor lines stay.
std::string blanked(std::string text, const std::vector<TextRange>& ranges);

/// `lean` also empties the device functions whose bodies no type seems to depend on.
Program withoutKernelBodies(Program program, const FileDeclarations& declarations, bool lean = false);

/// Equal for two texts whose kernels must have the same parameters: they differ only in those bodies, in
/// comments or in spacing.
std::string outlineHash(std::string_view text, const std::vector<Declaration>& declarations,
                        bool lean = false);

std::string outlineHash(const Program& program, const FileDeclarations& declarations, bool lean = false);

/// "reduce<float, 256>" for each `reduce<float, 256><<<…>>>` of the text.
std::vector<std::string> launchedInstances(std::string_view text);

} // namespace ks
