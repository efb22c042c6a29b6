// Has a captured program's CUDA driver load the recorder, and finds the source of a captured cubin.
#pragma once

#include "engine/client/capture/CaptureSupport.h"

namespace ks::backends::cuda {

/// Those in a file of NvrtcLog.h that mention the function, the latest first.
std::vector<SourceCandidate> compilesInLog(std::string_view log, const std::string& function);

} // namespace ks::backends::cuda
