#include "engine/backends/opencl/runtime/OpenClMemory.h"

#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "engine/common/plan/Shape.h"

namespace ks {
namespace {

constexpr std::array<std::size_t, 3> origin{};

cl_channel_type channelType(const ImageLayout& image)
{
    const bool unit = image.unitRange;
    switch (image.scalar) {
    case Scalar::UInt8: return unit ? CL_UNORM_INT8 : CL_UNSIGNED_INT8;
    case Scalar::Int8: return unit ? CL_SNORM_INT8 : CL_SIGNED_INT8;
    case Scalar::UInt16: return unit ? CL_UNORM_INT16 : CL_UNSIGNED_INT16;
    case Scalar::Int16: return unit ? CL_SNORM_INT16 : CL_SIGNED_INT16;
    case Scalar::UInt32: return CL_UNSIGNED_INT32;
    case Scalar::Int32: return CL_SIGNED_INT32;
    case Scalar::Half: return CL_HALF_FLOAT;
    case Scalar::Float: return CL_FLOAT;
    default: fail(Cause::Usage, concat("an image cannot hold ", nameOf(image.scalar)));
    }
}

} // namespace

OpenClMemory::OpenClMemory(cl_context context, cl_command_queue queue, const BufferLayout& layout,
                           bool guards)
    : m_context(context), m_queue(queue), m_layout(layout)
{
    if (layout.image)
        createImage(*layout.image);
    else if (guards)
        createGuarded();
    if (!m_memory) {
        cl_int code = CL_SUCCESS;
        m_memory =
            ClMemory(openCl().clCreateBuffer(context, CL_MEM_READ_WRITE, layout.bytes, nullptr, &code));
        check(code, "allocating");
    }
}

void OpenClMemory::createImage(const ImageLayout& image)
{
    std::ranges::copy(image.extent, m_region.begin());
    const cl_image_format format = {static_cast<cl_channel_order>(image.channels == 1   ? CL_R
                                                                  : image.channels == 2 ? CL_RG
                                                                                        : CL_RGBA),
                                    channelType(image)};
    cl_image_desc description{};
    description.image_type =
        std::array<cl_mem_object_type, 3>{CL_MEM_OBJECT_IMAGE1D, CL_MEM_OBJECT_IMAGE2D, CL_MEM_OBJECT_IMAGE3D}
            .at(image.extent.size() - 1);
    description.image_width = m_region[0];
    description.image_height = m_region[1];
    description.image_depth = m_region[2];
    cl_int code = CL_SUCCESS;
    m_memory =
        ClMemory(openCl().clCreateImage(m_context, CL_MEM_READ_WRITE, &format, &description, nullptr, &code));
    if (code == CL_IMAGE_FORMAT_NOT_SUPPORTED || code == CL_INVALID_IMAGE_FORMAT_DESCRIPTOR)
        fail(Cause::Usage,
             concat("'", m_layout.name, "': the device has no images with ",
                    counted(image.channels, "channel"), " of ", nameOf(image.scalar), "; try 4 channels"));
    if (code == CL_INVALID_IMAGE_SIZE || code == CL_INVALID_IMAGE_DESCRIPTOR)
        fail(Cause::Usage, concat("'", m_layout.name, "': an image of ", shapeText(image.extent),
                                  " is larger than the device allows"));
    check(code, "creating the image");
}

/// Leaves the memory empty where the guards do not fit or the driver has no sub-buffers.
void OpenClMemory::createGuarded()
{
    const OpenClApi& cl = openCl();
    m_whole = ClMemory(
        cl.clCreateBuffer(m_context, CL_MEM_READ_WRITE, m_layout.bytes + 2 * guardBytes, nullptr, nullptr));
    if (!m_whole)
        return;
    const Bytes pattern(guardBytes, m_layout.guardPattern);
    for (const std::uint64_t offset : {std::uint64_t(0), guardBytes + m_layout.bytes})
        check(cl.clEnqueueWriteBuffer(m_queue, m_whole.get(), CL_TRUE, offset, guardBytes, pattern.data(), 0,
                                      nullptr, nullptr),
              "allocating");
    const cl_buffer_region region = {guardBytes, m_layout.bytes};
    m_memory = ClMemory(cl.clCreateSubBuffer(m_whole.get(), CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION,
                                             &region, nullptr));
    if (!m_memory)
        m_whole = ClMemory();
}

cl_mem OpenClMemory::from(std::uint64_t start)
{
    if (start == 0)
        return handle();
    ClMemory& tail = m_tails[start];
    const cl_buffer_region region = {start + (m_whole ? guardBytes : 0), m_layout.bytes - start};
    if (!tail)
        tail = ClMemory(openCl().clCreateSubBuffer(m_whole ? m_whole.get() : handle(), CL_MEM_READ_WRITE,
                                                   CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr));
    if (!tail)
        fail(Cause::Usage, concat("the device makes no sub-buffer of '", m_layout.name, "' from byte ", start,
                                  "; an offset must be a multiple of its base address alignment"));
    return tail.get();
}

void OpenClMemory::upload(ByteSpan bytes)
{
    const OpenClApi& cl = openCl();
    check(m_layout.image ? cl.clEnqueueWriteImage(m_queue, handle(), CL_TRUE, origin.data(), m_region.data(),
                                                  0, 0, bytes.data(), 0, nullptr, nullptr)
                         : cl.clEnqueueWriteBuffer(m_queue, handle(), CL_TRUE, 0, bytes.size(), bytes.data(),
                                                   0, nullptr, nullptr),
          "uploading");
}

void OpenClMemory::download(std::span<std::byte> bytes, std::uint64_t offset)
{
    const OpenClApi& cl = openCl();
    check(m_layout.image ? cl.clEnqueueReadImage(m_queue, handle(), CL_TRUE, origin.data(), m_region.data(),
                                                 0, 0, bytes.data(), 0, nullptr, nullptr)
                         : cl.clEnqueueReadBuffer(m_queue, handle(), CL_TRUE, offset, bytes.size(),
                                                  bytes.data(), 0, nullptr, nullptr),
          "downloading");
}

void OpenClMemory::copyFrom(const DeviceBuffer& source)
{
    check(openCl().clEnqueueCopyBuffer(m_queue, static_cast<const OpenClMemory&>(source).handle(), handle(),
                                       0, 0, m_layout.bytes, 0, nullptr, nullptr),
          "copying");
    check(openCl().clFinish(m_queue), "copying");
}

void OpenClMemory::keepCopy()
{
    const OpenClApi& cl = openCl();
    if (!m_layout.image)
        m_copy = ClMemory(cl.clCreateBuffer(m_context, CL_MEM_READ_WRITE, m_layout.bytes, nullptr, nullptr));
    if (m_copy && cl.clEnqueueCopyBuffer(m_queue, handle(), m_copy.get(), 0, 0, m_layout.bytes, 0, nullptr,
                                         nullptr) != CL_SUCCESS)
        m_copy = ClMemory();
}

bool OpenClMemory::restoreCopy()
{
    if (!m_copy)
        return false;
    check(openCl().clEnqueueCopyBuffer(m_queue, m_copy.get(), handle(), 0, 0, m_layout.bytes, 0, nullptr,
                                       nullptr),
          "restoring");
    check(openCl().clFinish(m_queue), "restoring");
    return true;
}

Bytes OpenClMemory::readGuards()
{
    Bytes guards(m_whole ? 2 * guardBytes : 0);
    for (std::uint64_t zone = 0; zone < guards.size(); zone += guardBytes)
        check(openCl().clEnqueueReadBuffer(m_queue, m_whole.get(), CL_TRUE, zone ? zone + m_layout.bytes : 0,
                                           guardBytes, &guards[zone], 0, nullptr, nullptr),
              "checking");
    return guards;
}

void OpenClMemory::check(cl_int code, std::string_view doing) const
{
    if (code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY ||
        code == CL_INVALID_BUFFER_SIZE)
        fail(Cause::Usage,
             concat("out of ", code == CL_OUT_OF_HOST_MEMORY ? "host" : "device",
                    " memory: there is no room for '", m_layout.name, "' (", sizeText(m_layout.bytes), ")"));
    if (code != CL_SUCCESS)
        checkOpenCl(code, concat(doing, " '", m_layout.name, "'"));
}

} // namespace ks
