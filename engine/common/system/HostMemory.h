// How much memory this process may still take.
#pragma once

#include <cstdint>
#include <string>

namespace ks {

/// What the machine can give without swapping, within the limits of our control groups. `root` is the folder
/// that holds proc and sys.
std::uint64_t availableHostMemory(const std::string& root = {});

} // namespace ks
