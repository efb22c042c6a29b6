// Finds the types behind an OpenCL source's typedefs and structs, through libclang.
#pragma once

#include "engine/common/source/Program.h"
#include "engine/common/values/Type.h"

#include <map>

namespace ks {

/// For each kernel, the type of each parameter, or of what it points to. Names and kinds are right; sizes
/// and offsets are for the device to say. Fails, naming the package, if libclang is not installed.
/// `macros` are further -D and -U options.
std::map<std::string, std::vector<Type>> readOpenClTypes(const Program& program,
                                                         const std::vector<std::string>& macros);

} // namespace ks
