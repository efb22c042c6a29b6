// Buffers and images on an OpenCL device.
#pragma once

#include "engine/backends/opencl/runtime/OpenClApi.h"
#include "engine/driver/Runtime.h"

#include <array>

namespace ks {

class OpenClMemory : public DeviceBuffer {
public:
    /// The context and the queue must outlive it.
    OpenClMemory(cl_context context, cl_command_queue queue, const BufferLayout& layout, bool guards);

    const cl_mem& handle() const { return m_memory.get(); }
    /// The buffer from that byte on.
    cl_mem from(std::uint64_t start);

    void upload(ByteSpan bytes) override;
    void download(std::span<std::byte> bytes, std::uint64_t offset) override;
    void copyFrom(const DeviceBuffer& source) override;
    void keepCopy() override;
    bool restoreCopy() override;
    Bytes readGuards() override;

private:
    void createImage(const ImageLayout& image);
    void createGuarded();
    void check(cl_int code, std::string_view doing) const;

    cl_context m_context;
    cl_command_queue m_queue;
    BufferLayout m_layout;
    std::array<std::size_t, 3> m_region = {1, 1, 1};
    ClMemory m_whole, m_memory, m_copy;        ///< With guards, the memory is a sub-buffer of the whole.
    std::map<std::uint64_t, ClMemory> m_tails; ///< By their first byte.
};

} // namespace ks
