// Reads what compilers print.
#pragma once

#include "engine/common/source/Kernel.h"
#include "engine/common/source/SourceFiles.h"

namespace ks {

/// Takes the forms of Clang, PoCL, NVIDIA's OpenCL, NVRTC and ptxas. Files have the names that the compiler
/// gave them; a driver's made-up name for the text that it was started on becomes an empty one.
std::vector<Diagnostic> parseBuildLog(std::string_view log);

/// The name that a compiler's message calls undeclared; empty for any other message.
std::string undeclaredNameIn(std::string_view message);

/// With the user's paths in place of the compiler's names for them.
std::vector<Diagnostic> located(std::vector<Diagnostic> diagnostics, const SourceFiles& source);

/// Takes registers, memory and spills for that kernel from ptxas's report in the log, if it has one.
void readResources(std::string_view log, const std::string& symbol, KernelResources& resources);

} // namespace ks
