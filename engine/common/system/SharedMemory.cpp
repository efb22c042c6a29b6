#include "engine/common/system/SharedMemory.h"

#include "engine/common/base/Error.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"

#include <system_error>

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

namespace ks {

SharedMemory::SharedMemory(std::uint64_t size) : m_file(memfd_create("kernelscope", MFD_CLOEXEC))
{
    if (m_file && ftruncate(m_file.number(), static_cast<off_t>(size)) != 0)
        m_file = Descriptor();
    map(size, true, 0);
}

SharedMemory::SharedMemory(const std::string& path, std::uint64_t size, bool writable, std::uint64_t offset)
    : m_file(open(path.c_str(), (writable ? O_RDWR : O_RDONLY) | O_CLOEXEC))
{
    map(size, writable, offset);
}

SharedMemory::~SharedMemory()
{
    munmap(m_bytes.data(), m_bytes.size());
}

std::string SharedMemory::path() const
{
    return concat("/proc/", getpid(), "/fd/", m_file.number());
}

void SharedMemory::map(std::uint64_t size, bool writable, std::uint64_t offset)
{
    // Faulting all pages in at once is several times quicker, but cannot be stopped midway.
    const int populate = size <= 256 << 20 ? MAP_POPULATE : 0;
    void* address = m_file ? mmap(nullptr, size, PROT_READ | (writable ? PROT_WRITE : 0),
                                  MAP_SHARED | populate, m_file.number(), static_cast<off_t>(offset))
                           : MAP_FAILED;
    if (address == MAP_FAILED)
        fail(Cause::Usage, concat("out of host memory: ", sizeText(size), " could not be mapped (",
                                  std::generic_category().message(errno), ")"));
    m_bytes = {static_cast<std::byte*>(address), size};
}

} // namespace ks
