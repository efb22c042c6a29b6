// What /proc tells of a process and of all that descend from it.
#pragma once

#include "engine/common/base/Text.h"

#include <algorithm>
#include <filesystem>
#include <fstream>

namespace ks::test {

inline std::vector<int> descendants(int id)
{
    std::vector<int> found;
    std::error_code gone;
    for (std::filesystem::directory_iterator task(concat("/proc/", id, "/task"), gone), end; task != end;
         task.increment(gone)) {
        std::ifstream children(task->path() / "children");
        for (int child = 0; children >> child;) {
            found.push_back(child);
            std::ranges::copy(descendants(child), std::back_inserter(found));
        }
    }
    return found;
}

/// The fields of its stat file from the state on; none if it is gone.
inline std::vector<std::string> statOf(int id)
{
    std::string line;
    std::getline(std::ifstream(concat("/proc/", id, "/stat")), line);
    return line.empty() ? std::vector<std::string>() : split(line.substr(line.rfind(')') + 2), ' ');
}

inline bool isAlive(int id)
{
    const std::vector<std::string> fields = statOf(id);
    return !fields.empty() && fields[0] != "Z";
}

inline std::size_t descriptorCount(int id)
{
    std::error_code gone;
    return static_cast<std::size_t>(
        std::distance(std::filesystem::directory_iterator(concat("/proc/", id, "/fd"), gone), {}));
}

/// `key` is "VmRSS:" for what is resident now, or "VmHWM:" for the most that ever was.
inline double megabytesOf(int id, std::string_view key = "VmRSS:")
{
    std::ifstream status(concat("/proc/", id, "/status"));
    double kibibytes = 0;
    for (std::string word; status >> word;) {
        if (word == key && status >> kibibytes)
            break;
    }
    return kibibytes * 1024 / 1e6;
}

} // namespace ks::test
