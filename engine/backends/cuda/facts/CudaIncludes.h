// Tells the headers that CUDA's device code needs from those that serve the host.
#pragma once

#include <string>

namespace ks {

/// Whether it is one of the toolkit's headers that NVRTC can compile.
bool isDeviceHeader(const std::string& name);
/// Of the C or C++ library, the operating system, or the toolkit's host side.
bool isHostHeader(const std::string& name);

} // namespace ks
