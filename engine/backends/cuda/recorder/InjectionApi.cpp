#include "engine/backends/cuda/recorder/InjectionApi.h"

#include "engine/common/base/Text.h"
#include "engine/common/system/Glob.h"
#include "engine/common/system/Paths.h"
#include "engine/common/system/SharedLibrary.h"

#include <filesystem>

#include <link.h>

namespace ks::capture::cuda {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> loadedLibraries()
{
    std::vector<fs::path> paths;
    dl_iterate_phdr(
        [](dl_phdr_info* library, std::size_t, void* list) {
            static_cast<std::vector<fs::path>*>(list)->emplace_back(library->dlpi_name);
            return 0;
        },
        &paths);
    return paths;
}

/// A process can use only one CUPTI, so the program's own comes first, and then one of its own toolkit.
std::vector<std::string> cuptiNames()
{
    if (const char* chosen = std::getenv("KERNELSCOPE_CUPTI"); chosen && *chosen)
        return {chosen};
    std::vector<std::string> names, roots;
    for (const fs::path& library : loadedLibraries()) {
        const std::string name = library.filename();
        if (name.starts_with("libcupti"))
            names.push_back(library);
        else if (name.starts_with("libcudart") || name.starts_with("libnvrtc"))
            roots.push_back(library.parent_path().parent_path());
    }
    for (const char* variable : {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX", "VIRTUAL_ENV"}) {
        if (const char* value = std::getenv(variable); value && *value)
            roots.emplace_back(value);
    }
    if (const std::string nvcc = findProgram("nvcc"); !nvcc.empty())
        roots.push_back(fs::weakly_canonical(nvcc).parent_path().parent_path());
    roots.insert(roots.end(), {"/usr/local/cuda", "/opt/cuda"});
    for (const std::string& root : roots)
        std::ranges::move(filesMatching(root + "/{lib64,lib,extras/CUPTI/lib64,../cuda_cupti/lib,"
                                               "lib/python3*/site-packages/nvidia/*/lib}/libcupti.so*"),
                          std::back_inserter(names));
    names.insert(names.end(), {"libcupti.so", "libcupti.so.13", "libcupti.so.12"});
    return names;
}

template <class... Parameters>
void resolveOrFail(const SharedLibrary& library, int (*&function)(Parameters...), const char* symbol)
{
    library.resolve(function, symbol);
    static constexpr int notSupported = 801;
    if (!function)
        function = [](Parameters...) { return notSupported; };
}

InjectionApi* loadApi()
{
    auto* loaded = new InjectionApi;
    const char* chosen = std::getenv("KERNELSCOPE_CUDA");
    const SharedLibrary driver({chosen && *chosen ? chosen : "libcuda.so.1"}), cupti(cuptiNames());
    loaded->cuptiError = cupti ? "" : cupti.error();
#define KS_RESOLVE(name, symbol, parameters) resolveOrFail(driver, loaded->name, #symbol);
    KS_CUDA_CALLS(KS_RESOLVE)
    KS_INJECTION_DRIVER_CALLS(KS_RESOLVE)
#undef KS_RESOLVE
#define KS_RESOLVE(name, symbol, parameters) resolveOrFail(cupti, loaded->name, #symbol);
    KS_INJECTION_CUPTI_CALLS(KS_RESOLVE)
#undef KS_RESOLVE
    return loaded;
}

} // namespace

const InjectionApi& api()
{
    static const InjectionApi* const loaded = loadApi();
    return *loaded;
}

void require(int code, const std::string& what)
{
    const char* name = nullptr;
    if (code != 0)
        fail(Cause::Usage,
             concat(what, " (", api().errorName(code, &name) == 0 ? name : concat("error ", code), ')'));
}

} // namespace ks::capture::cuda
