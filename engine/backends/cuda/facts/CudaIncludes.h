// Tells the headers that CUDA's device code needs from those that serve the host.
#pragma once

#include <string>

namespace ks {

/// The toolkit's, and NVRTC can compile it.
bool isDeviceHeader(const std::string& name);
/// Of the C or C++ library, the operating system, or the toolkit's host side.
bool isHostHeader(const std::string& name);

} // namespace ks
