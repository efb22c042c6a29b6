// The part of DeviceBuffers that serves the worker's own arrays and kernels.
#include "engine/common/system/SharedMemory.h"
#include "engine/driver/DeviceBuffers.h"

namespace ks {

Computed DeviceBuffers::compute(const Compute& request)
{
    if (!request.launches.empty() && !useProgram(request.launches[0].program))
        return {true};
    std::unique_ptr<DeviceBuffer> spare; // freeing and allocating take longer than most kernels
    for (const std::string& key : request.releases) {
        const auto released = m_arrays.extract(key);
        if (released && request.array && released.mapped().layout.bytes == request.array->bytes)
            spare = std::move(released.mapped().buffer);
    }
    if (request.array)
        makeArray(*request.array, std::move(spare));
    Computed computed;
    for (const Launch& launch : request.launches)
        computed.tallies.push_back(launchOwn(launch));
    return computed;
}

void DeviceBuffers::makeArray(const BufferLayout& layout, std::unique_ptr<DeviceBuffer> spare)
{
    std::unique_ptr<DeviceBuffer> array = spare ? std::move(spare) : m_runtime->allocate(layout, false);
    if (!layout.source.empty())
        array->copyFrom(buffer(layout.source));
    else if (!layout.path.empty())
        array->upload(SharedMemory(layout.path, layout.bytes, false).bytes());
    m_arrays[layout.key] = {layout, std::move(array)};
}

Tally DeviceBuffers::launchOwn(Launch launch)
{
    std::vector<Tally> tallies(launch.shape.global.at(0) / launch.shape.local.at(0));
    const std::span<std::byte> bytes = std::as_writable_bytes(std::span(tallies));
    const BufferLayout layout{"tallies", "the verdict", bytes.size()};
    if (!m_arrays.contains(layout.key) || m_arrays.at(layout.key).layout.bytes < layout.bytes)
        makeArray(layout, nullptr);
    launch.arguments.insert(launch.arguments.begin(), BufferArgument{layout.key, true});
    m_runtime->enqueue(
        launch, [this](const std::string& key) -> DeviceBuffer& { return buffer(key); },
        Runtime::Pace::Plain);
    m_runtime->collect();
    buffer(layout.key).download(bytes, 0);
    Tally all;
    for (const Tally& tally : tallies)
        all.add(tally);
    return all;
}

std::optional<Bytes> DeviceBuffers::read(const ReadArray& request)
{
    if (!m_arrays.contains(request.key))
        return std::nullopt;
    Bytes bytes(request.path.empty() ? request.bytes : 0);
    if (request.path.empty())
        buffer(request.key).download(bytes, request.offset);
    else
        buffer(request.key)
            .download(SharedMemory(request.path, request.bytes, true, request.offset).bytes(),
                      request.offset);
    return bytes;
}

} // namespace ks
