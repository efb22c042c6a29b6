// The NVRTC calls that we use, and where the CUDA toolkit's files may be.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace ks {

// clang-format off
#define KS_NVRTC_CALLS(X) \
    X(version, nvrtcVersion, (int*, int*)) \
    X(architectureCount, nvrtcGetNumSupportedArchs, (int*)) \
    X(architectures, nvrtcGetSupportedArchs, (int*)) \
    X(createProgram, nvrtcCreateProgram, (void**, const char*, const char*, int, const char* const*, const char* const*)) \
    X(destroyProgram, nvrtcDestroyProgram, (void**)) \
    X(addName, nvrtcAddNameExpression, (void*, const char*)) \
    X(loweredName, nvrtcGetLoweredName, (void*, const char*, const char**)) \
    X(compile, nvrtcCompileProgram, (void*, int, const char* const*)) \
    X(logSize, nvrtcGetProgramLogSize, (void*, std::size_t*)) \
    X(log, nvrtcGetProgramLog, (void*, char*)) \
    X(ptxSize, nvrtcGetPTXSize, (void*, std::size_t*)) \
    X(ptx, nvrtcGetPTX, (void*, char*)) \
    X(cubinSize, nvrtcGetCUBINSize, (void*, std::size_t*)) \
    X(cubin, nvrtcGetCUBIN, (void*, char*))
// clang-format on

/// Each call gives an nvrtcResult. One that an old NVRTC lacks is null.
struct NvrtcApi {
#define KS_DECLARE(name, symbol, parameters) int(*name) parameters = nullptr;
    KS_NVRTC_CALLS(KS_DECLARE)
#undef KS_DECLARE
    std::string path;
    int major = 0, minor = 0;
    std::vector<int> supported; ///< Architectures, as 10 × major + minor; empty if it cannot tell.
};

/// The first that suits the driver and knows that architecture, or else the nearest to that. 0 stands for
/// any. Fails with Cause::Driver and the reason if there is none. KERNELSCOPE_NVRTC names the only one to
/// try.
const NvrtcApi& nvrtc(int architecture = 0);
/// Those that any NVRTC which suits the driver compiles for.
std::vector<int> knownArchitectures();
/// 90 for "sm_90a"; 0 if it has no number.
int architectureNumber(const std::string& name);

/// One compilation.
class NvrtcProgram {
public:
    explicit NvrtcProgram(const NvrtcApi& api) : m_api(api) {}
    NvrtcProgram(const NvrtcProgram&) = delete;
    ~NvrtcProgram()
    {
        if (m_handle)
            m_api.destroyProgram(&m_handle);
    }

    void* get() const { return m_handle; }
    void** receive() { return &m_handle; }

private:
    const NvrtcApi& m_api;
    void* m_handle = nullptr;
};

/// CUDA_HOME, CUDA_PATH, CONDA_PREFIX, pip's packages, the parent of nvcc's folder, and the usual places.
std::vector<std::string> cudaToolkitRoots();
/// The path of a toolkit's program, such as nvdisasm; empty if there is none.
std::string findCudaTool(const std::string& name);

} // namespace ks
