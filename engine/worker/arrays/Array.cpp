#include "engine/worker/arrays/Array.h"

#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "engine/common/buffers/BufferKernels.h"
#include "engine/common/protocol/ArrayRequests.h"

#include <cstring>

namespace ks {
namespace {

/// The next run waits for no more than one such part.
constexpr std::uint64_t partBytes = 16 << 20;

std::string newArrayKey()
{
    static std::atomic<std::uint64_t> last = 0;
    return concat("array ", ++last);
}

} // namespace

Array::Array(std::shared_ptr<const SharedMemory> memory)
    : m_size(memory->bytes().size()), m_key(newArrayKey()), m_memory(std::move(memory)), m_isOnHost(true)
{
}

Array::Array(std::uint64_t size, std::shared_ptr<DriverProcess> home, Recipe recipe)
    : m_size(size),
      m_key(newArrayKey()),
      m_home(std::move(home)),
      m_recipe(std::move(recipe)),
      m_isOnHost(false)
{
}

const SharedMemory& Array::host(const std::stop_token& stop) const
{
    if (m_isOnHost)
        return *m_memory;
    const auto turn = takeTurn(m_fetching, stop);
    if (m_isOnHost)
        return *m_memory;
    if (m_size > 256 << 20 && m_size > availableHostMemory())
        fail(Cause::Usage, concat("out of host memory: reading a buffer needs ", sizeText(m_size), ", but ",
                                  sizeText(availableHostMemory()), " are free"));
    const auto memory = std::make_shared<const SharedMemory>(m_size);
    std::uint64_t digest = 0;
    bool isThere = true;
    for (std::uint64_t offset = 0; isThere && offset < m_size; offset += partBytes) {
        const ReadArray part{m_key, memory->path(), offset, std::min(partBytes, m_size - offset)};
        isThere = m_home->call(part, {stop, {"reading a buffer", 60}, 60});
        digest += digestOf(memory->bytes().subspan(offset, part.bytes), offset);
    }
    // A later kernel may have crashed the driver's process, or written wildly.
    if (!isThere || !acceptDigest(digest))
        fail(Cause::Usage, "the device no longer holds the buffers of this run; run it again to see them");
    m_memory = memory;
    m_isOnHost = true;
    return *m_memory;
}

std::uint64_t Array::digest() const
{
    std::call_once(m_digested, [this] { m_digest = digestOf(m_memory->bytes()); });
    return m_digest;
}

bool Array::acceptDigest(std::uint64_t digest) const
{
    std::call_once(m_digested, [&] { m_digest = digest; });
    return m_digest == digest;
}

bool sameBytes(const Array& a, const Array& b)
{
    return &a == &b || (a.isOnHost() && b.isOnHost()
                            ? std::memcmp(a.host().bytes().data(), b.host().bytes().data(), a.size()) == 0
                            : a.digest() == b.digest());
}

} // namespace ks
