// Hands a program to libclang, which also expands the macros in `#include MACRO`.
#pragma once

#include "engine/client/syntax/SourceSet.h"
#include "engine/common/source/Program.h"

namespace ks {

/// The program's files under the names that its compiler sees.
syntax::SourceSet sourceSetOf(const Program& program);

/// The names of all headers that the program includes. Without libclang, there are none.
std::vector<std::string> expandedIncludes(const Program& program);

} // namespace ks
