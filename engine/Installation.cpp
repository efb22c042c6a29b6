#include "engine/Installation.h"

#include "engine/core/Text.h"
#include "engine/system/Process.h"

#include <cstdlib>
#include <filesystem>

namespace ks {
namespace {

std::filesystem::path prefix()
{
    return std::filesystem::path(ownExecutable()).parent_path().parent_path();
}

std::string userDir(const char* variable, std::string_view underHome)
{
    if (const char* chosen = std::getenv(variable); chosen && *chosen == '/')
        return concat(chosen, "/kernelscope");
    const char* home = std::getenv("HOME");
    return concat(home ? home : "", underHome, "/kernelscope");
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
    return userDir("XDG_DATA_HOME", "/.local/share");
}
std::string cacheDir()
{
    return userDir("XDG_CACHE_HOME", "/.cache");
}

} // namespace ks
