// Host memory in large pages, where the system has them.
#pragma once

#include <cstddef>

namespace ks {

/// For std::free(). Null if there is too little memory.
std::byte* allocateHugePages(std::size_t bytes);

} // namespace ks
