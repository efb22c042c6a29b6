#include "engine/common/system/Paths.h"

#include "engine/common/base/Text.h"

#include <array>
#include <cstdlib>
#include <filesystem>
#include <pwd.h>
#include <unistd.h>

namespace ks {
namespace {

std::string userFolder(const char* variable, std::string_view underHome)
{
    if (const char* chosen = std::getenv(variable); chosen && *chosen == '/')
        return chosen;
    if (const char* home = std::getenv("HOME"); home && *home)
        return concat(home, underHome);
    std::array<char, 4096> room{};
    passwd entry{};
    passwd* user = nullptr;
    getpwuid_r(getuid(), &entry, room.data(), room.size(), &user);
    return concat(user ? user->pw_dir : "", underHome);
}

} // namespace

std::string findProgram(const std::string& name, const std::vector<std::string>& furtherFolders)
{
    const char* path = std::getenv("PATH");
    std::vector<std::string> folders = split(path ? path : "", ':');
    folders.insert(folders.end(), furtherFolders.begin(), furtherFolders.end());
    for (const std::string& folder : folders) {
        std::string candidate = concat(folder, '/', name);
        if (folder.starts_with('/') && access(candidate.c_str(), X_OK) == 0)
            return candidate;
    }
    return {};
}

std::string executableOf(unsigned process)
{
    std::error_code unseen;
    return std::filesystem::read_symlink(concat("/proc/", process, "/exe"), unseen);
}

std::string ownExecutable()
{
    // After an upgrade in place the link names the old, deleted file; the new one has the same path.
    return replaced(std::filesystem::read_symlink("/proc/self/exe").string(), " (deleted)", "");
}

std::string userDataFolder()
{
    return userFolder("XDG_DATA_HOME", "/.local/share");
}

std::string userCacheFolder()
{
    return userFolder("XDG_CACHE_HOME", "/.cache");
}

} // namespace ks
