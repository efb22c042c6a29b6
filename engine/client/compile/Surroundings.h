// Finds what a source lacks when it is built alone: the file that includes it, files that the host program
// puts before it, and macros that the host defines.
#pragma once

#include "engine/client/compile/Building.h"
#include "engine/client/compile/MacroGuess.h"

namespace ks {

struct Surroundings {
    std::string includer;              ///< Compiled instead of the source, which it includes.
    std::vector<std::string> prefixes; ///< Compiled before the source.
    std::vector<MacroGuess> macros;

    bool empty() const { return includer.empty() && prefixes.empty() && macros.empty(); }
};

/// With `thorough`, a back end may fall back on a slow compiler.
using BuildAttempt = std::function<BuiltProgram(const Surroundings& surroundings, bool thorough)>;

/// Builds, and while names are undeclared, adds what the project offers for them. What worked is remembered
/// under `identity`, so that an edit inside a kernel costs one compile. `stated` are the user's own macros.
BuiltProgram buildInSurroundings(const std::string& source, const std::string& identity,
                                 const std::vector<std::string>& stated, const BuildAttempt& attempt);

} // namespace ks
