#include "engine/backends/opencl/recorder/OpenClSnapshot.h"

#include "engine/common/base/Error.h"
#include "engine/common/base/Text.h"

#include <array>
#include <cstring>

namespace ks::capture::opencl {
namespace {

[[noreturn]] void refuse(const std::string& reason)
{
    fail(Cause::Usage, reason);
}

void checkRead(cl_int code)
{
    if (code != CL_SUCCESS)
        refuse(concat("its memory could not be read (OpenCL error ", code, ")"));
}

ImageLayout layoutOf(const cl_image_format& format)
{
    const std::map<cl_channel_type, std::pair<Scalar, bool>> types = {
        {CL_UNORM_INT8, {Scalar::UInt8, true}},       {CL_UNORM_INT16, {Scalar::UInt16, true}},
        {CL_SNORM_INT8, {Scalar::Int8, true}},        {CL_SNORM_INT16, {Scalar::Int16, true}},
        {CL_UNSIGNED_INT8, {Scalar::UInt8, false}},   {CL_UNSIGNED_INT16, {Scalar::UInt16, false}},
        {CL_UNSIGNED_INT32, {Scalar::UInt32, false}}, {CL_SIGNED_INT8, {Scalar::Int8, false}},
        {CL_SIGNED_INT16, {Scalar::Int16, false}},    {CL_SIGNED_INT32, {Scalar::Int32, false}},
        {CL_HALF_FLOAT, {Scalar::Half, false}},       {CL_FLOAT, {Scalar::Float, false}}};
    const std::map<cl_channel_order, std::uint64_t> orders = {
        {CL_R, 1}, {CL_LUMINANCE, 1}, {CL_INTENSITY, 1}, {CL_RG, 2}, {CL_RGBA, 4}, {CL_BGRA, 4}};
    if (!types.contains(format.image_channel_data_type) || !orders.contains(format.image_channel_order))
        refuse("it takes an image in a packed format or with a channel order that experiments do not have");
    const auto [scalar, unitRange] = types.at(format.image_channel_data_type);
    return {{}, scalar, orders.at(format.image_channel_order), unitRange};
}

Sampler describeSampler(cl_sampler sampler)
{
    const auto ask = [&](cl_sampler_info name) {
        return infoOf<cl_uint>(layer().driver.clGetSamplerInfo, sampler, name);
    };
    constexpr std::array<cl_addressing_mode, 5> modes = {CL_ADDRESS_NONE, CL_ADDRESS_CLAMP_TO_EDGE,
                                                         CL_ADDRESS_CLAMP, CL_ADDRESS_REPEAT,
                                                         CL_ADDRESS_MIRRORED_REPEAT};
    const auto mode = std::ranges::find(modes, ask(CL_SAMPLER_ADDRESSING_MODE)) - modes.begin();
    return {ask(CL_SAMPLER_FILTER_MODE) == CL_FILTER_LINEAR, static_cast<Sampler::Address>(mode % 5),
            ask(CL_SAMPLER_NORMALIZED_COORDS) != 0};
}

std::string binaryOf(cl_program program, cl_device_id device)
{
    const cl_icd_dispatch& cl = layer().driver;
    const auto count = infoOf<cl_uint>(cl.clGetProgramInfo, program, CL_PROGRAM_NUM_DEVICES);
    std::vector<cl_device_id> devices(count);
    std::vector<size_t> sizes(count);
    cl.clGetProgramInfo(program, CL_PROGRAM_DEVICES, count * sizeof(void*),
                        static_cast<void*>(devices.data()), nullptr);
    cl.clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, count * sizeof(size_t), sizes.data(), nullptr);
    std::vector<std::string> binaries(count);
    std::vector<char*> places;
    for (cl_uint k = 0; k < count; ++k)
        places.push_back((binaries[k] = std::string(sizes[k], '\0')).data());
    cl.clGetProgramInfo(program, CL_PROGRAM_BINARIES, count * sizeof(void*),
                        static_cast<void*>(places.data()), nullptr);
    const auto own = static_cast<std::size_t>(std::ranges::find(devices, device) - devices.begin());
    return count == 0 ? "" : binaries[own % count];
}

} // namespace

Snapshot::Snapshot(cl_command_queue queue, cl_kernel kernel, const KernelState& state, LaunchShape shape)
    : m_queue(queue),
      m_context(infoOf<cl_context>(m_cl.clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT)),
      m_device(infoOf<cl_device_id>(m_cl.clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE))
{
    if (state.reachesSvm)
        refuse("it reaches shared virtual memory through pointers that are stored in memory");
    m_launch.device = textOf(m_cl.clGetDeviceInfo, m_device, CL_DEVICE_NAME);
    m_launch.symbol = state.name;
    m_launch.shape = std::move(shape);
    std::vector<std::optional<Region>> used;
    for (const ArgumentState& argument : state.arguments)
        used.push_back(regionOf(argument, m_launch.arguments.emplace_back()));
    addMemories(used);
    addCode(kernel, state);
    for (std::size_t k = 0; k < m_regions.size(); ++k)
        m_launch.memories[k].before = store(m_regions[k]);
}

Launch Snapshot::finish()
{
    for (std::size_t k = 0; k < m_regions.size(); ++k)
        m_launch.memories[k].after = store(m_regions[k]);
    return m_launch;
}

/// Without argument info, which a program need not ask for, a handle is known by its value alone.
std::optional<Snapshot::Region> Snapshot::regionOf(const ArgumentState& argument, Datum& datum) const
{
    datum.bytes = argument.bytes;
    datum.localBytes = argument.bytes.empty() ? argument.size : 0;
    void* handle = nullptr;
    if (argument.bytes.size() == sizeof handle)
        std::memcpy(static_cast<void*>(&handle), argument.bytes.data(), sizeof handle);
    if (!handle)
        return std::nullopt;
    std::unique_lock lock(layer().mutex);
    if (argument.isSvm) {
        const auto address = reinterpret_cast<std::uintptr_t>(handle);
        auto found = layer().svm.upper_bound(address);
        if (found == layer().svm.begin() || address - (--found)->first >= found->second)
            refuse("it takes a pointer to host memory, whose size is not known");
        return Region{nullptr, found->first, address - found->first, found->second};
    }
    const auto known = layer().handles.find(handle);
    if (known == layer().handles.end())
        return std::nullopt;
    const HandleKind kind = known->second;
    lock.unlock();
    if (kind == HandleKind::Memory)
        return regionOf(static_cast<cl_mem>(handle));
    datum.sampler = describeSampler(static_cast<cl_sampler>(handle));
    return std::nullopt;
}

Snapshot::Region Snapshot::regionOf(cl_mem object) const
{
    const auto type = infoOf<cl_mem_object_type>(m_cl.clGetMemObjectInfo, object, CL_MEM_TYPE);
    if (type == CL_MEM_OBJECT_BUFFER) {
        auto* parent = infoOf<cl_mem>(m_cl.clGetMemObjectInfo, object, CL_MEM_ASSOCIATED_MEMOBJECT);
        const auto begin = infoOf<size_t>(m_cl.clGetMemObjectInfo, object, CL_MEM_OFFSET);
        return {parent ? parent : object, 0, begin,
                begin + infoOf<size_t>(m_cl.clGetMemObjectInfo, object, CL_MEM_SIZE)};
    }
    const std::size_t axes = type == CL_MEM_OBJECT_IMAGE1D   ? 1
                             : type == CL_MEM_OBJECT_IMAGE2D ? 2
                             : type == CL_MEM_OBJECT_IMAGE3D ? 3
                                                             : 0;
    if (axes == 0)
        refuse("it takes a pipe, an image array or an image buffer, which experiments do not have");
    const auto format = infoOf<cl_image_format>(m_cl.clGetImageInfo, object, CL_IMAGE_FORMAT);
    Region region{.object = object,
                  .image = layoutOf(format),
                  .swapsRedAndBlue = format.image_channel_order == CL_BGRA};
    region.end = region.image->channels * sizeOf(region.image->scalar);
    constexpr std::array<cl_image_info, 3> names = {CL_IMAGE_WIDTH, CL_IMAGE_HEIGHT, CL_IMAGE_DEPTH};
    for (const cl_image_info name : std::span(names).first(axes))
        region.end *= region.image->extent.emplace_back(infoOf<size_t>(m_cl.clGetImageInfo, object, name));
    return region;
}

/// Sub-buffers that overlap become one memory; the others each their own.
void Snapshot::addMemories(const std::vector<std::optional<Region>>& used)
{
    const auto overlap = [](const Region& a, const Region& b) {
        return a.object == b.object && a.svm == b.svm && a.begin < b.end && b.begin < a.end;
    };
    for (const std::optional<Region>& one : used) {
        if (!one)
            continue;
        Region merged = *one;
        std::erase_if(m_regions, [&](const Region& other) {
            if (!overlap(*one, other))
                return false;
            merged.begin = std::min(merged.begin, other.begin);
            merged.end = std::max(merged.end, other.end);
            return true;
        });
        m_regions.push_back(merged);
    }
    std::uint64_t total = 0;
    for (const Region& region : m_regions) {
        total += region.end - region.begin;
        m_launch.memories.push_back(
            {.size = region.end - region.begin, .image = region.image, .isPool = !region.object});
        for (std::size_t k = 0; k < used.size(); ++k) {
            if (used[k] && overlap(*used[k], region))
                m_launch.arguments[k].pointers = {
                    {0, m_launch.memories.size() - 1, used[k]->begin - region.begin}};
        }
    }
    m_recorder.requireRoom(total);
}

void Snapshot::addCode(cl_kernel kernel, const KernelState& state)
{
    const ProgramState& program = state.program;
    if (program.text) {
        const ProgramText& text = *program.text;
        Source& source =
            m_launch.source.emplace(Source{.folder = text.folder, .options = splitWords(text.options)});
        for (std::size_t k = 0; k < text.sources.size(); ++k) {
            std::string path = concat(text.folder, "/program", k > 0 ? concat('-', k + 1) : "", ".cl");
            while (text.headers.contains(path))
                path.insert(path.size() - 3, "_");
            (k == 0 ? source.path : source.others.emplace_back()) = path;
            source.files[path] = m_recorder.store(asBytes(text.sources[k]));
        }
        for (const auto& [path, header] : text.headers)
            source.files.emplace(path, m_recorder.store(asBytes(header)));
        // Asking for the binary makes PoCL compile every kernel. Only joined sources are likely to need it.
        if (text.sources.size() == 1)
            return;
    }
    const std::string binary =
        !program.given.empty()
            ? program.given
            : binaryOf(infoOf<cl_program>(m_cl.clGetKernelInfo, kernel, CL_KERNEL_PROGRAM), m_device);
    m_launch.binary = binary.empty() ? "" : m_recorder.store(asBytes(binary));
    m_launch.binaryExtension = program.given.empty() ? ".clbin" : ".spv";
}

std::string Snapshot::store(const Region& region) const
{
    return m_recorder.store(region.end - region.begin, [&](std::byte* to) {
        if (region.image)
            readImage(region, to);
        else if (region.object)
            readBuffer(region, to);
        else
            checkRead(m_cl.clEnqueueSVMMemcpy(m_queue, CL_TRUE, to,
                                              reinterpret_cast<void*>(region.svm + region.begin),
                                              region.end - region.begin, 0, nullptr, nullptr));
    });
}

void Snapshot::readBuffer(const Region& region, std::byte* to) const
{
    const std::size_t size = region.end - region.begin;
    const auto flags = infoOf<cl_mem_flags>(m_cl.clGetMemObjectInfo, region.object, CL_MEM_FLAGS);
    if ((flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY)) == 0)
        return checkRead(m_cl.clEnqueueReadBuffer(m_queue, region.object, CL_TRUE, region.begin, size, to, 0,
                                                  nullptr, nullptr));
    // The host may not read it, but may read a copy.
    cl_int code = CL_SUCCESS;
    const std::shared_ptr<_cl_mem> copy(
        m_cl.clCreateBuffer(m_context, CL_MEM_READ_WRITE, size, nullptr, &code), m_cl.clReleaseMemObject);
    checkRead(code);
    checkRead(m_cl.clEnqueueCopyBuffer(m_queue, region.object, copy.get(), region.begin, 0, size, 0, nullptr,
                                       nullptr));
    m_cl.clFinish(m_queue);
    readBuffer({copy.get(), 0, 0, size}, to);
}

void Snapshot::readImage(const Region& region, std::byte* to) const
{
    const std::array<size_t, 3> origin{};
    std::array<size_t, 3> extent = {1, 1, 1};
    std::ranges::copy(region.image->extent, extent.begin());
    if (m_cl.clEnqueueReadImage(m_queue, region.object, CL_TRUE, origin.data(), extent.data(), 0, 0, to, 0,
                                nullptr, nullptr) != CL_SUCCESS) {
        cl_int code = CL_SUCCESS;
        const std::shared_ptr<_cl_mem> copy(
            m_cl.clCreateBuffer(m_context, CL_MEM_READ_WRITE, region.end, nullptr, &code),
            m_cl.clReleaseMemObject);
        checkRead(code);
        checkRead(m_cl.clEnqueueCopyImageToBuffer(m_queue, region.object, copy.get(), origin.data(),
                                                  extent.data(), 0, 0, nullptr, nullptr));
        m_cl.clFinish(m_queue);
        readBuffer({copy.get(), 0, 0, region.end}, to);
    }
    const std::size_t channel = sizeOf(region.image->scalar);
    for (std::byte* pixel = to; region.swapsRedAndBlue && pixel < to + region.end; pixel += 4 * channel)
        std::swap_ranges(pixel, pixel + channel, pixel + 2 * channel);
}

} // namespace ks::capture::opencl
