#include "engine/worker/execution/LargeFiles.h"

#include "engine/common/base/Error.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "engine/common/system/HostMemory.h"
#include "engine/common/system/SharedMemory.h"

namespace ks {

std::uint64_t LargeFiles::put(const PutFilePart& part)
{
    const std::scoped_lock lock(m_mutex);
    if (!m_files.contains(part.key)) {
        // The file, its values as they are converted, and the buffer.
        if (part.size > availableHostMemory() / 3)
            fail(Cause::Usage,
                 concat("out of host memory: a data file of ", sizeText(part.size),
                        " needs three times that, but ", sizeText(availableHostMemory()), " are free"));
        auto content = std::make_shared<Bytes>();
        content->reserve(part.size);
        m_files[part.key] = {part.size, std::move(content)};
    }
    auto& [size, content, awaited] = m_files[part.key];
    awaited = timeIn(60);
    if (!part.bytes.empty() && part.offset == content->size() && part.bytes.size() <= size - part.offset)
        content->insert(content->end(), part.bytes.begin(), part.bytes.end());
    return content->size();
}

std::shared_ptr<const Bytes> LargeFiles::find(const std::string& key)
{
    const std::scoped_lock lock(m_mutex);
    const auto found = m_files.find(key);
    if (found == m_files.end() || found->second.content->size() != found->second.size)
        return nullptr;
    found->second.awaited = {};
    return found->second.content;
}

void LargeFiles::trim()
{
    constexpr std::uint64_t maxIdleBytes = 1ULL << 30;
    const std::scoped_lock lock(m_mutex);
    std::uint64_t idle = 0;
    std::erase_if(m_files, [&](const auto& entry) {
        return entry.second.content.use_count() == 1 && entry.second.awaited < Clock::now() &&
               (idle += entry.second.size) > maxIdleBytes;
    });
}

} // namespace ks
