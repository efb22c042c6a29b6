// The OpenCL C that all our kernels for buffers start with. Each function does what its twin on the host
// does, bit for bit: see Scalar.cpp, Operations.cpp and Node.cpp.
#pragma once

#include <string_view>

namespace ks {

/// It needs GROUP, the size of a work-group, and FLOATS_ARE_WHOLE, which is 1 where subnormal floats are sure
/// to be kept. A `form` is a scalar type, from formOf().
std::string_view deviceFunctions();

} // namespace ks
