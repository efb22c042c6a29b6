#include "engine/client/files/Installation.h"

#include "engine/common/system/Paths.h"

#include <filesystem>

namespace ks {
namespace {

std::filesystem::path prefix()
{
    return std::filesystem::path(ownExecutable()).parent_path().parent_path();
}

} // namespace

std::string workerPath()
{
    return prefix() / "bin/kernelscope-worker";
}
std::string portableWorkerPath(const std::string& processor)
{
    return prefix() / ("lib/kernelscope/worker-" + processor);
}
std::string libraryDir()
{
    return prefix() / "lib/kernelscope";
}
std::string resourceDir()
{
    return std::filesystem::weakly_canonical(prefix() / "share/kernelscope");
}
std::string manualDir()
{
    return std::filesystem::weakly_canonical(prefix() / "share/doc/kernelscope");
}
std::string bundledPluginDir()
{
    return prefix() / "lib/kernelscope/plugins";
}
std::string dataDir()
{
    return userDataFolder() + "/kernelscope";
}
std::string cacheDir()
{
    return userCacheFolder() + "/kernelscope";
}

} // namespace ks
