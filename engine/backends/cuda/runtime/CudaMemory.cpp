#include "engine/backends/cuda/runtime/CudaMemory.h"

#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "engine/common/plan/Shape.h"

#include <array>

namespace ks {
namespace {

int arrayFormat(Scalar scalar)
{
    switch (scalar) {
    case Scalar::UInt8: return 0x01;
    case Scalar::UInt16: return 0x02;
    case Scalar::UInt32: return 0x03;
    case Scalar::Int8: return 0x08;
    case Scalar::Int16: return 0x09;
    case Scalar::Int32: return 0x0a;
    case Scalar::Half: return 0x10;
    case Scalar::Float: return 0x20;
    default: fail(Cause::Usage, concat("a texture cannot hold ", nameOf(scalar)));
    }
}

std::uint64_t extentAt(const ImageLayout& image, std::size_t axis, std::uint64_t otherwise)
{
    return axis < image.extent.size() ? image.extent[axis] : otherwise;
}

} // namespace

CudaMemory::CudaMemory(const BufferLayout& layout, bool guards) : m_layout(layout)
{
    if (const auto& image = layout.image) {
        const cu::ArrayDescriptor descriptor{image->extent.at(0),
                                             extentAt(*image, 1, 0),
                                             extentAt(*image, 2, 0),
                                             arrayFormat(image->scalar),
                                             static_cast<unsigned>(image->channels),
                                             cu::ArraySurfaceAccess};
        const int code = cuda().createArray(m_array.receive(), &descriptor);
        if (code == cu::InvalidValue)
            fail(Cause::Usage, concat("'", layout.name, "': a texture of ", shapeText(image->extent),
                                      " is larger than the device allows"));
        check(code, "allocating");
        return;
    }
    m_guard = guards ? guardBytes : 0;
    check(cuda().allocate(m_memory.receive(), layout.bytes + 2 * m_guard), "allocating");
    for (const cu::Address zone : {m_memory.get(), address() + layout.bytes})
        check(guards ? cuda().fill(zone, std::to_integer<unsigned char>(layout.guardPattern), guardBytes,
                                   nullptr)
                     : 0,
              "allocating");
}

cu::Address CudaMemory::argument(const BufferArgument& use)
{
    if (!m_array)
        return address();
    const cu::ResourceDescriptor resource{.array = m_array.get()};
    if (use.writes) {
        check(m_surface ? 0 : cuda().createSurface(m_surface.receive(), &resource), "making a surface of");
        return m_surface.get();
    }
    const Sampler& sampler = use.sampler;
    CuTexture& texture = m_textures[{sampler.linear, sampler.address, sampler.normalized}];
    if (!texture) {
        constexpr std::array modes = {cu::AddressClamp, cu::AddressClamp, cu::AddressBorder, cu::AddressWrap,
                                      cu::AddressMirror};
        const int mode = modes.at(static_cast<std::size_t>(sampler.address));
        const bool integers = !isFloatingPoint(m_layout.image->scalar) && !m_layout.image->unitRange;
        if (integers && sampler.linear)
            fail(Cause::Usage,
                 concat("'", m_layout.name,
                        "': linear filtering needs floating-point values, or a type such as unorm8"));
        const cu::TextureDescriptor descriptor{
            {mode, mode, mode},
            sampler.linear,
            unsigned(integers * cu::ReadAsInteger + sampler.normalized * cu::NormalizedCoordinates)};
        check(cuda().createTexture(texture.receive(), &resource, &descriptor, nullptr),
              "making a texture of");
    }
    return texture.get();
}

void CudaMemory::copyImage(const void* host, bool toDevice)
{
    const ImageLayout& image = *m_layout.image;
    const std::size_t row = image.extent[0] * image.channels * sizeOf(image.scalar),
                      rows = extentAt(image, 1, 1);
    const cu::CopySide onHost{.memoryType = cu::HostMemory, .host = host, .pitch = row, .height = rows};
    const cu::CopySide onDevice{.memoryType = cu::ArrayMemory, .array = m_array.get()};
    const cu::Copy3D copy{toDevice ? onHost : onDevice, toDevice ? onDevice : onHost, row, rows,
                          extentAt(image, 2, 1)};
    check(cuda().copy3D(&copy), "copying");
}

void CudaMemory::upload(ByteSpan bytes)
{
    if (m_array)
        return copyImage(bytes.data(), true);
    check(cuda().upload(address(), bytes.data(), bytes.size()), "uploading");
}

void CudaMemory::download(std::span<std::byte> bytes, std::uint64_t offset)
{
    if (m_array)
        return copyImage(bytes.data(), false);
    check(cuda().download(bytes.data(), address() + offset, bytes.size()), "downloading");
}

void CudaMemory::copyFrom(const DeviceBuffer& source)
{
    check(cuda().copy(address(), static_cast<const CudaMemory&>(source).address(), m_layout.bytes, nullptr),
          "copying");
    check(cuda().synchronize(), "copying");
}

void CudaMemory::keepCopy()
{
    if (!m_array && cuda().allocate(m_copy.receive(), m_layout.bytes) == 0)
        check(cuda().copy(m_copy.get(), address(), m_layout.bytes, nullptr), "copying");
}

bool CudaMemory::restoreCopy()
{
    if (m_copy) {
        check(cuda().copy(address(), m_copy.get(), m_layout.bytes, nullptr), "restoring");
        check(cuda().synchronize(), "restoring");
    }
    return static_cast<bool>(m_copy);
}

Bytes CudaMemory::readGuards()
{
    Bytes guards(2 * m_guard);
    for (std::uint64_t zone = 0; zone < guards.size(); zone += m_guard)
        check(cuda().download(&guards[zone], zone ? address() + m_layout.bytes : m_memory.get(), m_guard),
              "checking");
    return guards;
}

void CudaMemory::check(int code, std::string_view doing) const
{
    if (code == cu::OutOfMemory)
        fail(Cause::Usage, concat("out of device memory: there is no room for '", m_layout.name, "' (",
                                  sizeText(m_layout.bytes), ")"));
    if (code != 0)
        checkCuda(code, concat(doing, " '", m_layout.name, "'"));
}

} // namespace ks
