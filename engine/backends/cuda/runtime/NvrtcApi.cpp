#include "engine/backends/cuda/runtime/NvrtcApi.h"

#include "engine/common/base/Error.h"
#include "engine/common/base/Text.h"
#include "engine/common/system/Paths.h"
#include "engine/common/system/SharedLibrary.h"

#include <cstdlib>
#include <filesystem>

namespace ks {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> libraryNames()
{
    if (const char* chosen = std::getenv("KERNELSCOPE_NVRTC"))
        return {chosen};
    std::vector<std::string> folders = {""};
    for (const std::string& root : cudaToolkitRoots())
        folders.insert(folders.end(), {root + "/lib64/", root + "/lib/"});
    std::vector<std::string> names;
    for (const std::string& folder : folders) {
        for (const char* suffix : {"", ".13", ".12", ".11.2"})
            names.push_back(concat(folder, "libnvrtc.so", suffix));
    }
    return names;
}

NvrtcApi loadNvrtc()
{
    const SharedLibrary library(libraryNames());
    NvrtcApi api;
#define KS_RESOLVE(name, symbol, parameters) library.resolve(api.name, #symbol);
    KS_NVRTC_CALLS(KS_RESOLVE)
#undef KS_RESOLVE
    if (!api.version)
        fail(Cause::Driver,
             concat("no NVRTC, the CUDA compiler library (", library.error(),
                    "); install the CUDA toolkit or conda-forge's cuda-nvrtc, or set CUDA_HOME"));
    api.path = library.path();
    api.version(&api.major, &api.minor);
    if (int count = 0; api.architectureCount && api.architectureCount(&count) == 0) {
        api.supported.resize(static_cast<std::size_t>(count));
        api.architectures(api.supported.data());
    }
    // NVRTC asks for its built-ins by bare name, which fails outside the library path unless they are loaded.
    const SharedLibrary builtins({concat(fs::path(api.path).parent_path().string(), "/libnvrtc-builtins.so.",
                                         api.major, '.', api.minor)});
    return api;
}

} // namespace

const NvrtcApi& nvrtc()
{
    static const NvrtcApi api = loadNvrtc();
    return api;
}

std::vector<std::string> cudaToolkitRoots()
{
    std::vector<std::string> roots;
    for (const char* variable : {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"}) {
        if (const char* value = std::getenv(variable); value && *value)
            roots.emplace_back(value);
    }
    if (const std::string nvcc = findProgram("nvcc"); !nvcc.empty())
        roots.push_back(fs::weakly_canonical(nvcc).parent_path().parent_path().string());
    roots.insert(roots.end(), {"/usr/local/cuda", "/opt/cuda"});
    return roots;
}

std::string findCudaTool(const std::string& name)
{
    std::vector<std::string> folders = cudaToolkitRoots();
    for (std::string& folder : folders)
        folder += "/bin";
    return findProgram(name, folders);
}

} // namespace ks
