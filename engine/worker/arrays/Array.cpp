#include "engine/worker/arrays/Array.h"

#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "engine/common/buffers/BufferKernels.h"
#include "engine/common/protocol/ArrayRequests.h"
#include "engine/common/system/HostMemory.h"

#include <cstring>
#include <thread>

namespace ks {
namespace {

/// The next run waits for no more than one such part.
constexpr std::uint64_t partBytes = 8 << 20;
constexpr std::uint64_t startBytes = 64 << 10;

/// A stop must not kill the driver's process.
CallOptions reading(const std::stop_token& stop)
{
    return {stop, {"reading a buffer", 60}, 60};
}

[[noreturn]] void refuseLostArray()
{
    fail(Cause::Usage, "the device no longer holds the buffers of this run; run it again to see them");
}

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
    m_isNeeded = true;
    return fetch(stop);
}

const SharedMemory& Array::hostWhenIdle(const std::stop_token& stop) const
{
    return fetch(stop);
}

Bytes Array::part(std::uint64_t offset, std::uint64_t bytes, const std::stop_token& stop) const
{
    if (bytes == 0)
        return {};
    if (m_isOnHost || (m_hasStart && offset + bytes <= m_start.size())) {
        const std::byte* known = (m_isOnHost ? m_memory->bytes().data() : m_start.data()) + offset;
        return {known, known + bytes};
    }
    std::optional<Bytes> read = m_home->call(ReadArray{m_key, {}, offset, bytes}, reading(stop));
    if (!read)
        refuseLostArray();
    return std::move(*read);
}

void Array::keepStart() const
{
    std::call_once(m_started, [this] {
        m_start = part(0, std::min(m_size, startBytes), {});
        m_hasStart = true;
    });
}

const SharedMemory& Array::fetch(const std::stop_token& stop) const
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
        while (m_home->isHurried() && !m_isNeeded && !stop.stop_requested())
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
        const ReadArray piece{m_key, memory->path(), offset, std::min(partBytes, m_size - offset)};
        isThere = m_home->call(piece, reading(stop)).has_value();
        digest += digestOf(memory->bytes().subspan(offset, piece.bytes), offset);
    }
    // A later kernel may have crashed the driver's process, or written wildly.
    if (!isThere || !acceptDigest(digest))
        refuseLostArray();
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
