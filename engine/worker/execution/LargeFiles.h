// Collects the data files that come in parts, and keeps them for the next runs. Any thread may use it.
#pragma once

#include "engine/common/base/Clock.h"
#include "engine/common/protocol/FileRequests.h"

#include <map>
#include <memory>
#include <mutex>

namespace ks {

class LargeFiles {
public:
    std::uint64_t put(const PutFilePart& part);
    /// Null unless the whole file has come.
    std::shared_ptr<const Bytes> find(const std::string& key);
    /// Drops files that nobody holds or awaits, until the rest is within a bound.
    void trim();

private:
    struct File {
        std::uint64_t size = 0;
        std::shared_ptr<Bytes> content;
        Clock::time_point awaited; ///< Until then, the run that sends it may still come.
    };

    std::mutex m_mutex;
    std::map<std::string, File> m_files;
};

} // namespace ks
