// Keeps the buffers of recent runs, for views to fetch from.
#pragma once

#include "engine/common/buffers/BufferSummary.h"
#include "engine/worker/arrays/Array.h"

#include <list>
#include <map>
#include <mutex>

namespace ks {

struct StoredBuffer {
    BufferContents contents; ///< Without the bytes of the two arrays.
    ArrayPointer before, after;

    /// With the bytes of that moment, which may first have to be read from the device.
    BufferContents at(Moment moment, const std::stop_token& stop) const;
    BufferSlice slice(Moment moment, std::uint64_t first, std::uint64_t count,
                      const std::stop_token& stop) const;
};

class RunStore {
public:
    using Buffers = std::map<std::string, std::shared_ptr<const StoredBuffer>>;

    RunStore();

    /// Gives the run's data id. The runs that were looked at longest ago make room.
    std::uint64_t add(Buffers buffers);
    /// Does nothing if the run is no longer kept.
    void replace(std::uint64_t dataId, Buffers buffers);
    /// Fails with Cause::Usage if the run is no longer kept, or has no such buffer.
    std::shared_ptr<const StoredBuffer> find(std::uint64_t dataId, const std::string& name);

private:
    struct Run {
        std::uint64_t id = 0;
        Buffers buffers;
    };

    std::uint64_t bytesHeld() const;

    std::mutex m_mutex;
    std::list<Run> m_runs; ///< The most recently used first.
    std::uint64_t m_lastId;
};

} // namespace ks
