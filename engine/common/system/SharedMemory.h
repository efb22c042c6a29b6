// Memory that a worker holds and its children map by path, for as long as they copy to or from it.
#pragma once

#include "engine/common/base/Bytes.h"
#include "engine/common/system/Descriptor.h"

#include <cstdint>
#include <string>

namespace ks {

class SharedMemory {
public:
    /// New and zeroed.
    explicit SharedMemory(std::uint64_t size);
    /// Another process's, from an offset that is a multiple of the page size.
    SharedMemory(const std::string& path, std::uint64_t size, bool writable, std::uint64_t offset = 0);
    SharedMemory(const SharedMemory&) = delete;
    ~SharedMemory();

    std::span<std::byte> bytes() const { return m_bytes; }
    std::string path() const;

private:
    void map(std::uint64_t size, bool writable, std::uint64_t offset);

    Descriptor m_file;
    std::span<std::byte> m_bytes;
};

} // namespace ks
