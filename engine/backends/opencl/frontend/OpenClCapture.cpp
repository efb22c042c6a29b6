// Has a captured program's OpenCL loader take the recorder as a layer.
#include "engine/client/capture/CaptureSupport.h"

namespace ks::backends::opencl {
namespace {

void addLayer(ProcessSpec& program, const std::string& libraries, bool saves)
{
    prependToVariable(program, "OPENCL_LAYERS", libraries + "/libkernelscope-recorder.so");
    if (saves)
        program.environment["PYOPENCL_NO_CACHE"] = "1";
}

} // namespace

const CaptureSupport& captureSupport()
{
    static const CaptureSupport row{
        addLayer,
        [](const std::string&, const std::string&, const Bytes&) { return std::vector<SourceCandidate>(); },
        "if it uses OpenCL, its libOpenCL.so.1 takes no layers, as some in NVIDIA's toolkit do not; install "
        "ocl-icd 2.3 or later (Debian: ocl-icd-libopencl1), and put that library's folder first in "
        "LD_LIBRARY_PATH"};
    return row;
}

} // namespace ks::backends::opencl
