#include "engine/backends/cuda/recorder/DeviceMemory.h"

#include <map>
#include <mutex>

namespace ks::capture::cuda {
namespace {

struct TextureHandles {
    std::mutex mutex;
    std::map<Address, bool> isSurface;
};

TextureHandles& textureHandles()
{
    static auto* const handles = new TextureHandles;
    return *handles;
}

std::optional<Allocation> mappingAt(Address address)
{
    Address base = 0;
    std::size_t size = 0;
    return api().addressRange(&base, &size, address) == 0 && address - base < size
               ? std::optional(Allocation{base, size})
               : std::nullopt;
}

std::optional<Allocation> reservationAt(Address address)
{
    Allocation range;
    return api().pointerAttribute(&range.base, RangeStart, address) == 0 &&
                   api().pointerAttribute(&range.size, RangeSize, address) == 0 &&
                   address - range.base < range.size
               ? std::optional(range)
               : std::nullopt;
}

Scalar scalarOfFormat(int format)
{
    const std::map<int, Scalar> formats = {
        {0x01, Scalar::UInt8}, {0x02, Scalar::UInt16}, {0x03, Scalar::UInt32}, {0x08, Scalar::Int8},
        {0x09, Scalar::Int16}, {0x0a, Scalar::Int32},  {0x10, Scalar::Half},   {0x20, Scalar::Float}};
    if (!formats.contains(format))
        fail(Cause::Usage, "it takes a texture in a format that experiments do not have");
    return formats.at(format);
}

} // namespace

std::optional<Allocation> allocationAt(Address address)
{
    if (address < 1ULL << 24 || address >= 1ULL << 57)
        return std::nullopt;
    std::optional<Allocation> found = mappingAt(address);
    if (!found && !(found = mappingAt(address - 1))) {
        int type = 0;
        constexpr int memoryType = 2;
        const bool isPinned =
            api().pointerAttribute(&type, memoryType, address) == 0 && type == cu::HostMemory;
        return isPinned ? reservationAt(address) : std::nullopt;
    }
    // With virtual memory management, an array may span several mappings of one reservation.
    const Allocation reserved = reservationAt(found->base).value_or(*found);
    while (found->base + found->size < reserved.base + reserved.size) {
        const std::optional<Allocation> next = mappingAt(found->base + found->size);
        if (!next || next->base != found->base + found->size)
            break;
        found->size += next->size;
    }
    while (found->base > reserved.base) {
        const std::optional<Allocation> previous = mappingAt(found->base - 1);
        if (!previous || previous->base + previous->size != found->base)
            break;
        found = {previous->base, previous->size + found->size};
    }
    return found;
}

void readMemory(Address from, std::span<std::byte> to)
{
    require(api().copyNow(reinterpret_cast<Address>(to.data()), from, to.size()),
            "its memory could not be read");
}

void writeMemory(Address to, ByteSpan from)
{
    require(api().copyNow(to, reinterpret_cast<Address>(from.data()), from.size()),
            "memory could not be restored");
}

std::uint64_t Texture::bytes() const
{
    std::uint64_t size = layout.channels * sizeOf(layout.scalar);
    for (const std::uint64_t side : layout.extent)
        size *= side;
    return size;
}

void noteTexture(Address handle, bool isSurface)
{
    const std::scoped_lock lock(textureHandles().mutex);
    textureHandles().isSurface[handle] = isSurface;
}

std::optional<Texture> textureOf(Address handle)
{
    std::unique_lock lock(textureHandles().mutex);
    if (!textureHandles().isSurface.contains(handle))
        return std::nullopt;
    const bool isSurface = textureHandles().isSurface[handle];
    lock.unlock();
    Texture texture;
    Resource& resource = texture.resource;
    if ((isSurface ? api().surfaceResource : api().textureResource)(&resource, handle) != 0)
        return std::nullopt;
    cu::ArrayDescriptor array{resource.width, resource.height, 0, resource.format, resource.channels, 0};
    if (resource.type == ArrayResource)
        require(api().describeArray(&array, reinterpret_cast<Object>(resource.target)),
                "its texture could not be read");
    if ((resource.type != ArrayResource && resource.type != PitchedResource) || (array.flags & 5) != 0)
        fail(Cause::Usage,
             "it takes a linear, layered, cube or mipmapped texture, which experiments do not have");
    texture.layout = {{array.width, array.height, array.depth}, scalarOfFormat(array.format), array.channels};
    std::erase(texture.layout.extent, 0);
    if (isSurface)
        return texture;
    cu::TextureDescriptor sampling;
    require(api().textureSampling(&sampling, handle), "its texture could not be read");
    const bool normalized = (sampling.flags & cu::NormalizedCoordinates) != 0;
    const int mode = sampling.address[0];
    // Without normalized coordinates, wrapping and mirroring act as clamping.
    texture.sampler = {sampling.filter != 0,
                       mode == cu::AddressBorder                 ? Sampler::Address::Border
                       : mode == cu::AddressClamp || !normalized ? Sampler::Address::ClampToEdge
                       : mode == cu::AddressWrap                 ? Sampler::Address::Repeat
                                                                 : Sampler::Address::Mirror,
                       normalized};
    texture.layout.unitRange = (sampling.flags & cu::ReadAsInteger) == 0 &&
                               !isFloatingPoint(texture.layout.scalar) && sizeOf(texture.layout.scalar) <= 2;
    return texture;
}

void readTexture(const Texture& texture, std::byte* to)
{
    std::vector<std::uint64_t> extent = texture.layout.extent;
    extent.resize(3, 1);
    const std::size_t row = extent[0] * texture.layout.channels * sizeOf(texture.layout.scalar);
    const Resource& resource = texture.resource;
    const cu::CopySide from =
        resource.type == ArrayResource
            ? cu::CopySide{.memoryType = cu::ArrayMemory, .array = reinterpret_cast<Object>(resource.target)}
            : cu::CopySide{.memoryType = DeviceMemory,
                           .device = resource.target,
                           .pitch = resource.pitch,
                           .height = extent[1]};
    const cu::Copy3D copy{from,
                          {.memoryType = cu::HostMemory, .host = to, .pitch = row, .height = extent[1]},
                          row,
                          extent[1],
                          extent[2]};
    require(api().copy3D(&copy), "its texture could not be read");
}

} // namespace ks::capture::cuda
