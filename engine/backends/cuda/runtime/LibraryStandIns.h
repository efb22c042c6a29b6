// Small replacements for the device side of libraries whose real headers NVRTC cannot compile.
#pragma once

#include <string>
#include <string_view>

namespace ks {

/// PyTorch's number types, accessors and macros, with the layouts that the real ones have.
std::string torchStandIn(std::string_view code);
/// Thrust's complex numbers, pairs and tuples, which are those of libcu++.
std::string thrustStandIn(std::string_view code);
/// The parts of CUB that the code uses. Its umbrella header also holds host code.
std::string cubStandIn(std::string_view code);

} // namespace ks
