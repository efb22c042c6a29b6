// What nvcc makes visible to a file through the host's headers, and NVRTC lacks.
#pragma once

#include <string>
#include <string_view>

namespace ks {

/// Declares only what the code mentions, since each line costs time and may clash with the user's own.
/// `hasToolkit` says that the toolkit's headers are installed.
std::string cudaPreludeFor(std::string_view code, bool hasToolkit);

} // namespace ks
