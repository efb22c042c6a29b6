// Tracks the programs, buffers and arrays that one device holds, and which buffers no longer have their first
// contents.
#pragma once

#include "engine/common/protocol/ArrayRequests.h"
#include "engine/driver/Runtime.h"

#include <list>

namespace ks {

class DeviceBuffers {
public:
    explicit DeviceBuffers(std::unique_ptr<Runtime> runtime) : m_runtime(std::move(runtime)) {}

    Runtime& runtime() { return *m_runtime; }
    Build load(const LoadProgram& request);
    Staged stage(const Stage& request);

    Computed compute(const Compute& request);
    std::optional<Bytes> read(const ReadArray& request);

    /// A staged buffer, or an array.
    DeviceBuffer& buffer(const std::string& key);
    /// With `often`, it keeps a copy on the device, which makes later restores quick.
    void restore(const std::string& key, bool often);
    /// Restores all that the sequence uses, and takes note of what it is about to change.
    void begin(const Sequence& sequence, bool often);
    void noteChanges(const Sequence& sequence);

    void download(const std::string& key, const std::string& path);
    std::vector<Damage> findDamage();

private:
    struct Held {
        BufferLayout layout;
        std::unique_ptr<DeviceBuffer> buffer;
        bool dirty = true;
        bool doubtful = false; ///< A kernel could write it, though it was not seen to.
    };

    bool useProgram(const std::string& key);
    void makeArray(const BufferLayout& layout, std::unique_ptr<DeviceBuffer> spare);
    Tally launchOwn(Launch launch);
    std::byte unusedGuardPattern() const;
    Held& held(const std::string& key);

    std::unique_ptr<Runtime> m_runtime; // declared first: it must outlive its buffers
    std::map<std::string, Held> m_buffers, m_arrays;
    std::list<std::string> m_programs; ///< The most recently used first.
};

} // namespace ks
