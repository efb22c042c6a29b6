// Reads what compilers print.
#pragma once

#include "engine/common/source/FlatSource.h"
#include "engine/common/source/Kernel.h"

namespace ks {

/// The name under which CUDA's compilers get the flat source.
inline constexpr const char* cudaSourceName = "kernelscope.cu";

/// Takes the forms of Clang, PoCL, NVIDIA's OpenCL, NVRTC and ptxas. A place in the flat source has an empty
/// file; one in a system header keeps its name.
std::vector<Diagnostic> parseBuildLog(std::string_view log);

/// With the user's files and lines for places in the flat source.
std::vector<Diagnostic> located(std::vector<Diagnostic> diagnostics, const FlatSource& source);

/// Takes registers, memory and spills for that kernel from ptxas's report in the log, if it has one.
void readResources(std::string_view log, const std::string& symbol, KernelResources& resources);

} // namespace ks
