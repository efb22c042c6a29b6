// Sorts an experiment's compiler options, and refuses those that could do more than compile.
#pragma once

#include "engine/common/base/Error.h"

#include <map>
#include <vector>

namespace ks {

struct CompilerOptions {
    std::vector<std::pair<std::string, std::string>> macros;
    std::vector<std::string> includeDirs;
    std::vector<std::string> others;         ///< Each is one word.
    std::string architecture;                ///< From -arch.
    std::vector<std::string> forcedIncludes; ///< From -include.
    std::vector<std::string> dropped;        ///< Those for the host's code, for linking, or for other cards.
    bool separateUnits = false;              ///< From -rdc.
};

/// An opened file must not start a program, load a plug-in or name a file to write, and compilers have
/// options for all three; so only known families of options pass.
CompilerOptions parseCompilerOptions(std::string_view text, const Place& place);

/// Only the macros, include folders and language standard among the words of any compiler's command line.
CompilerOptions preprocessorOptions(const std::vector<std::string>& words);

/// Removes each -D whose name neither the source nor another option has, nor could paste together.
void dropUnusedMacros(std::vector<std::string>& options, std::string_view source);

} // namespace ks
