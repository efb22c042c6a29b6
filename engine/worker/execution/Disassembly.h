// Turns a built program into text, with the tools that the machine has.
#pragma once

#include "engine/common/source/Program.h"

#include <stop_token>

namespace ks {

inline constexpr std::string_view elfMagic = "\177ELF";

/// What the command prints for a file with that content; `missing` as a comment if its program is empty.
std::string disassemble(std::vector<std::string> command, std::string_view binary, std::string_view missing,
                        const std::stop_token& stop);
/// The listing, if a driver's "binary" is text.
std::optional<GeneratedCode> asAssembly(std::string_view binary);

} // namespace ks
