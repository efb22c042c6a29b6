// Buffers, and the arrays behind textures and surfaces, on a CUDA device.
#pragma once

#include "engine/backends/cuda/runtime/CudaApi.h"
#include "engine/driver/Runtime.h"

namespace ks {

class CudaMemory : public DeviceBuffer {
public:
    CudaMemory(const BufferLayout& layout, bool guards);

    /// What a kernel is passed: the buffer's address, or for an image a texture or, to write, a surface.
    cu::Address argument(const BufferArgument& use);
    cu::Address address() const { return m_memory.get() + m_guard; }

    void upload(ByteSpan bytes) override;
    void download(std::span<std::byte> bytes, std::uint64_t offset) override;
    void copyFrom(const DeviceBuffer& source) override;
    void keepCopy() override;
    bool restoreCopy() override;
    Bytes readGuards() override;

private:
    void copyImage(const void* host, bool toDevice);
    void check(int code, std::string_view doing) const;

    BufferLayout m_layout;
    std::uint64_t m_guard = 0;
    CuMemory m_memory, m_copy;
    CuArray m_array;
    std::map<std::tuple<bool, Sampler::Address, bool>, CuTexture> m_textures;
    CuSurface m_surface;
};

} // namespace ks
