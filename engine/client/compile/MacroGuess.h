// Guesses the values of macros that a kernel expects its host program to define.
#pragma once

#include "engine/backends/Backends.h"
#include "engine/client/compile/Project.h"
#include "engine/common/base/Error.h"

#include <optional>

namespace ks {

struct MacroGuess {
    std::string name; ///< With its parameters, if it has any: "SQUARE(x)".
    std::string value;
    Place evidence;         ///< Where the project gives that value; empty if only its use suggests it.
    bool arbitrary = false; ///< Nothing suggests the value, which merely lets the file build.
};

/// From a #define, a -D option, a typedef, or an assignment in a file of the project.
std::optional<MacroGuess> macroFromProject(const std::string& name, const Project& project,
                                           const std::string& from, Backend backend);
/// The same for one file's text.
std::optional<MacroGuess> macroFromText(const std::string& name, const Project::File& file);

/// From how the code uses the name: as a type, or as a number. Nothing if it does not look like a macro's, so
/// that a misspelt variable stays an error.
std::optional<MacroGuess> macroFromUse(const std::string& name, std::string_view code);

/// The number or type that the text last assigns to that name, as in `const int BM = 128`; empty if none.
std::string lastAssignedValue(std::string_view name, std::string_view text);

} // namespace ks
