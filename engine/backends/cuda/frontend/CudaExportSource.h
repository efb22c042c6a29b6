// A CUDA program's device code as one text, for an exported program.
#pragma once

#include "engine/client/export/ExportPlan.h"

namespace ks::backends::cuda {

/// Without the host's functions. With `forNvrtc`, also without the host's headers, whose usual names it
/// defines.
std::string exportedSource(const Program& program, bool forNvrtc);

/// Fails if the buffer is an image that one object cannot stand for.
void requirePlainImage(const exporting::Plan& plan, const exporting::Buffer& buffer);

} // namespace ks::backends::cuda
