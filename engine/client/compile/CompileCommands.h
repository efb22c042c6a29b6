// Reads how a project's own build compiles a file, from its compile_commands.json.
#pragma once

#include "engine/client/compile/CompilerOptions.h"

#include <optional>

namespace ks {

struct CompileCommand {
    std::string database; ///< The path of the compile_commands.json.
    /// Only macros, absolute include folders and the language standard are taken.
    CompilerOptions options;
};

/// Looks in the folders from the file's up to the project's root, and in their build folders.
std::optional<CompileCommand> compileCommandOf(const std::string& file);

/// The entries of one database, by the absolute paths of their files. Fails if the text is not JSON.
std::map<std::string, CompilerOptions> readCompileCommands(std::string_view text, const std::string& path);

} // namespace ks
