#include "engine/worker/RunStore.h"

#include "engine/common/base/Error.h"
#include "engine/common/base/Text.h"
#include "engine/common/system/ThisProcess.h"

#include <algorithm>
#include <set>

namespace ks {
namespace {

constexpr std::size_t maxRuns = 16;
constexpr std::uint64_t maxBytes = 1ULL << 30; // the newest run is kept whatever its size

} // namespace

BufferContents StoredBuffer::at(Moment moment, const std::stop_token& stop) const
{
    BufferContents whole = contents;
    const ArrayPointer& array = moment == Moment::Before ? before : after;
    (moment == Moment::Before ? whole.before : whole.after) = array->hostWhenIdle(stop).bytes();
    whole.owners.push_back(array);
    return whole;
}

BufferSlice StoredBuffer::slice(Moment moment, std::uint64_t first, std::uint64_t count,
                                const std::stop_token& stop) const
{
    const Array& array = moment == Moment::Before ? *before : *after;
    if (array.isOnHost())
        return sliceOf(at(moment, stop), moment, first, count);
    // The host has any array with a mismatch.
    first = std::min(first, contents.count);
    count = std::min(count, contents.count - first);
    return {first, count, array.part(first * contents.type.size, count * contents.type.size, stop)};
}

// Ids start at random, so that one from an earlier worker names nothing in this one.
RunStore::RunStore() : m_lastId(std::uint64_t(randomSeed()) << 20) {}

std::uint64_t RunStore::add(Buffers buffers)
{
    const std::scoped_lock lock(m_mutex);
    m_runs.push_front({++m_lastId, std::move(buffers)});
    while (m_runs.size() > maxRuns || (m_runs.size() > 1 && bytesHeld() > maxBytes))
        m_runs.pop_back();
    return m_lastId;
}

void RunStore::replace(std::uint64_t dataId, Buffers buffers)
{
    const std::scoped_lock lock(m_mutex);
    if (const auto run = std::ranges::find(m_runs, dataId, &Run::id); run != m_runs.end())
        run->buffers = std::move(buffers);
}

std::shared_ptr<const StoredBuffer> RunStore::find(std::uint64_t dataId, const std::string& name)
{
    const std::scoped_lock lock(m_mutex);
    const auto run = std::ranges::find(m_runs, dataId, &Run::id);
    if (run == m_runs.end())
        fail(Cause::Usage, "the buffers of this run are no longer kept; run it again to see them");
    m_runs.splice(m_runs.begin(), m_runs, run);
    const auto buffer = run->buffers.find(name);
    if (buffer == run->buffers.end())
        fail(Cause::Usage, concat("the run has no buffer '", name, "'"));
    return buffer->second;
}

std::uint64_t RunStore::bytesHeld() const
{
    std::set<const void*> seen; // runs share their inputs
    std::uint64_t bytes = 0;
    for (const Run& run : m_runs) {
        for (const auto& [name, buffer] : run.buffers) {
            for (const Array* array : {buffer->before.get(), buffer->after.get()})
                bytes += seen.insert(array).second ? array->size() : 0;
            const ByteSpan expected = buffer->contents.expected;
            bytes += seen.insert(expected.data()).second ? expected.size() : 0;
        }
    }
    return bytes;
}

} // namespace ks
