// Contents of a buffer that never change: its first ones, its expected ones, or those after an execution.
#pragma once

#include "engine/common/buffers/Fill.h"
#include "engine/common/system/SharedMemory.h"
#include "engine/worker/DriverProcess.h"

namespace ks {

class DeviceArrays;

/// It is made on the host or on a device, and copied to the other when that is asked for. Any thread may use
/// it.
class Array {
public:
    /// Writes the array's values into its room on the device. False if that cannot be done.
    using Recipe = std::function<bool(DeviceArrays& device, const Array& array)>;

    explicit Array(std::shared_ptr<const SharedMemory> memory);
    Array(std::uint64_t size, std::shared_ptr<DriverProcess> home, Recipe recipe = {});

    std::uint64_t size() const { return m_size; }
    /// Its name on a device.
    const std::string& key() const { return m_key; }
    const Recipe& recipe() const { return m_recipe; }

    bool isOnHost() const { return m_isOnHost; }
    /// Fails with Cause::Usage if the device has lost it.
    const SharedMemory& host(const std::stop_token& stop = {}) const;
    /// The same for a view, which lets a run that is on its way to a verdict go first.
    const SharedMemory& hostWhenIdle(const std::stop_token& stop) const;
    /// Without reading the rest, and so without checking the digest.
    Bytes part(std::uint64_t offset, std::uint64_t bytes, const std::stop_token& stop) const;
    /// Reads its start, which a view can then have while the device is busy.
    void keepStart() const;

    /// See digestOf().
    std::uint64_t digest() const;
    /// The first one that it is told stands. Gives whether this one equals that.
    bool acceptDigest(std::uint64_t digest) const;

private:
    const SharedMemory& fetch(const std::stop_token& stop) const;

    std::uint64_t m_size;
    std::string m_key;
    std::shared_ptr<DriverProcess> m_home;
    Recipe m_recipe;
    mutable std::timed_mutex m_fetching;
    mutable std::shared_ptr<const SharedMemory> m_memory;
    mutable std::atomic<bool> m_isOnHost;
    mutable std::atomic<bool> m_isNeeded = false; ///< By a run.
    mutable std::once_flag m_started;
    mutable std::atomic<bool> m_hasStart = false;
    mutable Bytes m_start;
    mutable std::once_flag m_digested;
    mutable std::uint64_t m_digest = 0;
};

using ArrayPointer = std::shared_ptr<const Array>;

bool sameBytes(const Array& a, const Array& b);

/// An array, with what its maker knows of it.
struct BufferValues {
    ArrayPointer array;
    std::vector<std::uint64_t> shape;
    Coverage coverage; ///< Of expected values.
    std::string doubt; ///< As in DataArray.
};

} // namespace ks
