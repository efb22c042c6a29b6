// Tells what a CUDA program's addresses and texture handles refer to, and reads that memory.
#pragma once

#include "engine/backends/cuda/recorder/InjectionApi.h"
#include "engine/common/plan/Step.h"

namespace ks::capture::cuda {

struct Allocation {
    Address base = 0;
    std::uint64_t size = 0;

    auto operator<=>(const Allocation&) const = default;
};

/// Nothing if the number is no address that the device knows. An address just past the end counts.
std::optional<Allocation> allocationAt(Address address);
void readMemory(Address from, std::span<std::byte> to);
void writeMemory(Address to, ByteSpan from);

struct Texture {
    Resource resource{};
    ImageLayout layout;
    std::optional<Sampler> sampler; ///< A surface has none.

    std::uint64_t bytes() const;
};

void noteTexture(Address handle, bool isSurface);
/// Nothing if the number is no handle. Fails for a texture that an experiment cannot state.
std::optional<Texture> textureOf(Address handle);
void readTexture(const Texture& texture, std::byte* to);

} // namespace ks::capture::cuda
