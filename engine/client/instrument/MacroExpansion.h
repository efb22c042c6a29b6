// Writes out the user's macros where they are used, so that probes can go inside what they expand to.
#pragma once

#include "engine/client/syntax/SourceSet.h"
#include "engine/common/source/Program.h"

namespace ks {

/// With `preamble` before it, and each of its files under the name of compiledName().
syntax::SourceSet parsedSources(Program program, const std::string& preamble);

/// Directives and line numbers stay. libclang says which definitions and which uses are live.
Program withMacrosExpanded(Program program, const std::string& preamble);

} // namespace ks
