#include "engine/common/system/HugePages.h"

#include <cstdlib>

#include <sys/mman.h>

namespace ks {

std::byte* allocateHugePages(std::size_t bytes)
{
    constexpr std::size_t hugePage = 2 << 20;
    void* memory = nullptr;
    if (posix_memalign(&memory, hugePage, bytes) != 0)
        return nullptr;
    madvise(memory, bytes, MADV_HUGEPAGE);
    return static_cast<std::byte*>(memory);
}

} // namespace ks
