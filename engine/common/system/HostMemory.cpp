#include "engine/common/system/HostMemory.h"

#include "engine/common/base/Text.h"

#include <algorithm>
#include <filesystem>
#include <fstream>

namespace ks {

std::uint64_t availableHostMemory(const std::string& root)
{
    std::uint64_t available = UINT64_MAX, number = 0;
    std::ifstream file(root + "/proc/meminfo");
    for (std::string word; available == UINT64_MAX && file >> word;) {
        if (word == "MemAvailable:" && file >> number)
            available = number << 10;
    }
    // A container or a batch job is killed at the limit of its control group, or of one above.
    std::ifstream groups(root + "/proc/self/cgroup");
    for (std::string line; std::getline(groups, line);) {
        const std::size_t old = line.find(":memory:"); // version 1
        if (old == std::string::npos && !line.starts_with("0::"))
            continue;
        const bool isOld = old != std::string::npos;
        for (std::filesystem::path group = line.substr(isOld ? old + 8 : 3);; group = group.parent_path()) {
            if (std::ifstream(concat(root, "/sys/fs/cgroup", isOld ? "/memory" : "", group.string(),
                                     isOld ? "/memory.limit_in_bytes" : "/memory.max")) >>
                number)
                available = std::min(available, number);
            if (!group.has_relative_path())
                break;
        }
    }
    return available;
}

} // namespace ks
