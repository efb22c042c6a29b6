// One run's numbers and buffers, each made when it is first needed and reused while nothing it depends on
// changes.
#pragma once

#include "engine/common/base/Memo.h"
#include "engine/common/buffers/Verify.h"
#include "engine/common/plan/BufferSpec.h"
#include "engine/common/plan/Names.h"
#include "engine/common/protocol/RunRequests.h"
#include "engine/worker/arrays/DeviceArrays.h"
#include "engine/worker/execution/WorkLimit.h"

#include <set>

namespace ks {

/// What outlasts a run. Weights are bytes, with a minimum that also bounds the number of descriptors.
struct DataStores {
    Memo<Bytes> files{2ULL << 30};
    Memo<BufferValues> arrays{1ULL << 30};

    std::shared_ptr<const BufferValues> keep(const std::string& key, BufferValues values);
};

/// By the hash of their content.
using DataFiles = std::map<std::string, std::shared_ptr<const Bytes>>;

class RunData {
public:
    struct Buffer {
        BufferSpec spec;
        std::vector<std::uint64_t> shape; ///< Empty until it is sized.
        std::uint64_t count = 0;
        std::string key; ///< Of its first contents; empty until it is filled.
        ArrayPointer before, after;
        bool pending = false;
        bool readBack = false; ///< Its contents after the launches matter.
        bool poisoned = false;

        std::uint64_t bytes() const { return count * spec.type.size; }
        std::uint64_t values() const { return count * columnsOf(spec.type).size(); }
        /// Reads the array from the device, if it is only there.
        BufferView view(const Array& array, const std::stop_token& stop = {}) const
        {
            return {&spec.type, array.host(stop).bytes().data(), count};
        }
    };

    /// The spec, the stores, the files and the device must outlive it. With no device, the host does all.
    RunData(const RunSpec& spec, const DeviceLimits& limits, DataStores& stores, const DataFiles& files,
            WorkLimit& limit, DeviceArrays* device);

    Names& names() { return m_names; }
    std::vector<Buffer>& buffers() { return m_buffers; }
    /// Fails if there is no buffer of that name.
    Buffer& buffer(const std::string& name, const Place& place = {});

    /// Refuses what the device or the host has no room for, beside the other runs of the request, and then
    /// fills every buffer.
    void fill(const Execute& request);

    /// Null unless the buffers stay on the device, which then fills and verifies them.
    DeviceArrays* holdingDevice() { return m_stays ? m_device : nullptr; }
    std::stop_token stop() const { return m_limit.stop(); }
    /// Null if nothing is kept under that key.
    std::shared_ptr<const BufferValues> findValues(const std::string& key);
    std::shared_ptr<const BufferValues> keepValues(const std::string& key, BufferValues values);

    struct Expectation {
        Oracle oracle = Oracle::Experiment;
        std::shared_ptr<const BufferValues> values;
    };
    /// From `expect` or `expect_file`, and from other runs.
    std::vector<Expectation> expectations(Buffer& buffer);
    /// Empty unless it has an `expect`.
    ExactValues exactValues(const Buffer& buffer);
    Tolerance tolerance(const Buffer& buffer);
    /// About the buffers, and the files that were read so far.
    const std::set<std::string>& doubts() const { return m_doubts; }

private:
    void markReadBack();
    std::uint64_t hostBytes(const Buffer& buffer, const Execute& request) const;
    void decideWhereToFill(const Execute& request, std::uint64_t staged);
    std::optional<BufferValues> fromDevice(const Buffer& buffer, const std::optional<Value>& value,
                                           bool isExpectation);
    const ArrayPointer* readable(const std::string& name, bool after);
    Scope scopeOf(const Buffer& buffer);
    std::shared_ptr<const BufferValues> decoded(const Buffer& buffer, const std::string& hash,
                                                const Value& name);
    Buffer* find(const std::string& name);
    Buffer& sized(Buffer& buffer);
    Buffer& filled(Buffer& buffer);
    std::vector<std::uint64_t> statedShape(Buffer& buffer);
    std::shared_ptr<const BufferValues> fromFile(const Buffer& buffer, const Value& name);
    /// `contentKey` is wanted of first contents, and null for expected values.
    std::shared_ptr<const BufferValues> fromValue(const Buffer& buffer, const std::optional<Value>& value,
                                                  std::string* contentKey);
    std::optional<Number> measure(const std::string& name, const std::string& what);
    /// False if the value depends on the run's outcome.
    bool describeInputs(const Value& value, std::string& description);

    const RunSpec& m_spec;
    DeviceLimits m_limits;
    DataStores& m_stores;
    const DataFiles& m_files;
    WorkLimit& m_limit;
    DeviceArrays* m_device;
    bool m_stays = false;
    Names m_names;
    std::vector<Buffer> m_buffers;
    std::set<std::string> m_doubts;
};

} // namespace ks
