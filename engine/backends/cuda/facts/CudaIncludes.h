// Distinguishes the headers that CUDA's device code needs from those that serve the host.
#pragma once

#include <string>
#include <string_view>

namespace ks {

/// A missing header gets an empty stand-in, which prints this if the compiler reads it.
inline constexpr std::string_view missingHeaderMark = "kernelscope-missing-header";

/// Whether it is one of the toolkit's headers that NVRTC can compile.
bool isDeviceHeader(const std::string& name);
/// Whether it belongs to the C or C++ library, the operating system, PyTorch, or the toolkit's host side.
bool isHostHeader(const std::string& name);
/// Whether it is the device side of the runtime's header, or one of the parts of that.
bool isRuntimeHeader(const std::string& name);
bool isTorchHeader(const std::string& name);

} // namespace ks
