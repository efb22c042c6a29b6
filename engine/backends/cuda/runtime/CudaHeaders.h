// The headers that NVRTC gets: the toolkit's for device code, and stand-ins for those that only a host
// compiler has.
#pragma once

#include "engine/common/source/Program.h"

#include <map>

namespace ks {

inline constexpr const char* preludeName = "kernelscope-prelude.h";

/// Empty if no toolkit's headers are installed.
std::vector<std::string> cudaIncludeDirs(const Program& program);

/// By the name that an #include gives; the prelude is among them.
std::map<std::string, std::string> standInHeaders(const Program& program);

} // namespace ks
