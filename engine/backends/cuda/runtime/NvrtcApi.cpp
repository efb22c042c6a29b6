#include "engine/backends/cuda/runtime/NvrtcApi.h"

#include "engine/common/base/Error.h"
#include "engine/common/base/Text.h"
#include "engine/common/system/Paths.h"
#include "engine/common/system/SharedLibrary.h"

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <filesystem>
#include <mutex>
#include <set>

namespace ks {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> foldersStarting(const fs::path& parent, std::string_view start)
{
    std::vector<fs::path> found;
    std::error_code absent;
    for (const fs::directory_entry& entry : fs::directory_iterator(parent, absent)) {
        if (entry.path().filename().string().starts_with(start))
            found.push_back(entry.path());
    }
    std::ranges::sort(found, std::greater());
    return found;
}

/// Where pip puts NVIDIA's packages, for the active environment and for the user.
std::vector<std::string> pipRoots()
{
    std::vector<std::string> roots;
    for (const auto& [variable, below] :
         {std::pair("VIRTUAL_ENV", "/lib"), {"CONDA_PREFIX", "/lib"}, {"HOME", "/.local/lib"}}) {
        const char* prefix = std::getenv(variable);
        for (const fs::path& python :
             prefix ? foldersStarting(concat(prefix, below), "python3") : std::vector<fs::path>()) {
            for (const fs::path& package : foldersStarting(python / "site-packages/nvidia", "cu1"))
                roots.push_back(package);
            roots.push_back(python / "site-packages/nvidia/cuda_nvrtc");
        }
    }
    return roots;
}

/// What the user has chosen comes before what the system has.
std::vector<std::string> libraryNames()
{
    if (const char* chosen = std::getenv("KERNELSCOPE_NVRTC"))
        return {chosen};
    std::vector<std::string> folders;
    for (const std::string& root : cudaToolkitRoots()) {
        if (root == "/usr/local/cuda")
            folders.emplace_back(); // the library path
        folders.insert(folders.end(), {root + "/lib64/", root + "/lib/"});
    }
    std::vector<std::string> names;
    for (const std::string& folder : folders) {
        for (const char* suffix : {"", ".13", ".12", ".11.2"})
            names.push_back(concat(folder, "libnvrtc.so", suffix));
    }
    return names;
}

/// 0 if there is no driver. The call needs no cuInit().
int driverMajorVersion()
{
    const char* chosen = std::getenv("KERNELSCOPE_CUDA");
    int (*getVersion)(int*) = nullptr;
    int version = 0;
    SharedLibrary({chosen ? chosen : "libcuda.so.1"}).resolve(getVersion, "cuDriverGetVersion");
    return getVersion && getVersion(&version) == 0 ? version / 1000 : 0;
}

NvrtcApi loadNvrtc(const SharedLibrary& library)
{
    NvrtcApi api;
#define KS_RESOLVE(name, symbol, parameters) library.resolve(api.name, #symbol);
    KS_NVRTC_CALLS(KS_RESOLVE)
#undef KS_RESOLVE
    if (!api.version)
        return api;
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

/// Loads the libraries one by one, as far as they are asked for.
class Compilers {
public:
    /// Null past the last.
    const NvrtcApi* at(std::size_t index)
    {
        const std::scoped_lock lock(m_mutex);
        while (index >= m_loaded.size() && m_tried < m_names.size()) {
            const SharedLibrary library({m_names[m_tried++]});
            m_error = m_error.empty() || m_names[m_tried - 1] == "libnvrtc.so" ? library.error() : m_error;
            NvrtcApi api = loadNvrtc(library);
            if (api.version && std::ranges::count(m_loaded, api.version, &NvrtcApi::version) == 0)
                m_loaded.push_back(std::move(api));
        }
        if (m_loaded.empty())
            fail(Cause::Driver,
                 concat("no NVRTC, the CUDA compiler library (", m_error,
                        "); install the CUDA toolkit or conda-forge's cuda-nvrtc, or set CUDA_HOME"));
        return index < m_loaded.size() ? &m_loaded[index] : nullptr;
    }

    /// A driver loads the machine code of any compiler of its own major version, or of an older one.
    bool suitsDriver(const NvrtcApi& api) const { return m_driver == 0 || api.major <= m_driver; }

private:
    std::mutex m_mutex;
    std::vector<std::string> m_names = libraryNames();
    std::size_t m_tried = 0;
    std::deque<NvrtcApi> m_loaded;
    std::string m_error;
    int m_driver = driverMajorVersion();
};

Compilers& compilers()
{
    static Compilers all;
    return all;
}

} // namespace

const NvrtcApi& nvrtc(int architecture)
{
    const auto merit = [&](const NvrtcApi& api) {
        const bool knows = architecture == 0 || std::ranges::count(api.supported, architecture) > 0;
        // For a newer card it gives PTX, which the driver compiles on.
        const bool serves = knows || api.supported.empty() || std::ranges::min(api.supported) < architecture;
        return std::tuple(compilers().suitsDriver(api), serves, knows);
    };
    const NvrtcApi* best = compilers().at(0);
    for (std::size_t next = 1; merit(*best) != std::tuple(true, true, true) && compilers().at(next); ++next)
        best = merit(*compilers().at(next)) > merit(*best) ? compilers().at(next) : best;
    return *best;
}

std::vector<int> knownArchitectures()
{
    std::set<int> known(nvrtc().supported.begin(), nvrtc().supported.end());
    for (std::size_t next = 0; const NvrtcApi* api = compilers().at(next); ++next) {
        if (compilers().suitsDriver(*api))
            known.insert(api->supported.begin(), api->supported.end());
    }
    return {known.begin(), known.end()};
}

int architectureNumber(const std::string& name)
{
    const std::string digits = name.substr(name.find('_') + 1);
    return static_cast<int>(
        parseInteger(digits.substr(0, digits.find_first_not_of("0123456789"))).value_or(0));
}

std::vector<std::string> cudaToolkitRoots()
{
    std::vector<std::string> roots;
    for (const char* variable : {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"}) {
        if (const char* value = std::getenv(variable); value && *value)
            roots.emplace_back(value);
    }
    std::ranges::copy(pipRoots(), std::back_inserter(roots));
    if (const std::string nvcc = findProgram("nvcc"); !nvcc.empty())
        roots.push_back(fs::weakly_canonical(nvcc).parent_path().parent_path().string());
    roots.insert(roots.end(), {"/usr/local/cuda", "/opt/cuda"});
    std::ranges::copy(foldersStarting("/usr/local", "cuda-"), std::back_inserter(roots));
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
