#include "engine/common/protocol/Channel.h"

#include "engine/common/base/Text.h"
#include "engine/common/protocol/ChunkCache.h"
#include "engine/common/protocol/Greeting.h"
#include "engine/common/system/Stream.h"

#include <cstring>

namespace ks {
namespace {

constexpr std::size_t chunkSize = 256 << 10;
constexpr std::size_t largestBody = 64 << 20;
constexpr std::size_t largestPayload = 16ULL << 30;
constexpr std::size_t largestPacked = 64 << 20;
constexpr std::uint32_t packedChunk = 0x100; ///< A frame's kind, beside those of Message.
constexpr std::size_t largestBanner = 1 << 20;
constexpr std::size_t maxOpenPayloads = 256;

/// Little-endian, as are all machines that a worker runs on.
struct FrameHead {
    std::uint64_t id = 0;
    std::uint32_t size = 0;
    std::uint32_t kind = 0;
};

[[noreturn]] void garbled(std::string_view reason)
{
    fail(Cause::Driver, concat("the link carried something other than our protocol (", reason, ")"));
}

} // namespace

Channel::Channel(int input, int output, bool deduplicate)
    : m_input(input),
      m_output(output),
      m_packer(deduplicate ? std::make_unique<PiecePacker>() : nullptr),
      m_buffer(64 << 10)
{
}

Channel::~Channel() = default;

void Channel::writeGreeting()
{
    const std::scoped_lock lock(m_writing);
    m_unpacker = std::make_unique<PieceUnpacker>();
    writeAll(asBytes(concat(greetingMagic, protocolBuild(), '\n')));
}

bool Channel::readGreeting()
{
    std::byte next{};
    for (std::string banner; !banner.ends_with(greetingMagic); banner += static_cast<char>(next)) {
        if (banner.size() > largestBanner)
            garbled("no greeting in the first MiB");
        if (!readAll({&next, 1}))
            return false;
    }
    std::string version;
    while (version.size() < 64 && readAll({&next, 1}) && next != std::byte('\n'))
        version += static_cast<char>(next);
    checkGreeting(version);
    return true;
}

bool Channel::write(const Message& message, const std::stop_token& stop)
{
    // srun holds output back until a line ends.
    const std::string body = concat(message.name, '\n', jsonText(message.body, -1), '\n');
    if (body.size() > largestBody)
        fail(Cause::Usage, "a message to or from the worker passes the limit of 64 MiB");
    const bool packed = m_packer && message.payload.size() <= largestPacked;
    for (ByteSpan rest = message.payload; !rest.empty();) {
        if (stop.stop_requested() || !writeChunk(message.id, rest, packed))
            return false;
    }
    return writeFrame(static_cast<std::uint32_t>(message.kind), message.id, asBytes(body));
}

std::optional<Message> Channel::read()
{
    for (FrameHead head; readAll(std::as_writable_bytes(std::span(&head, 1)));) {
        const bool packed = head.kind == packedChunk && m_unpacker;
        if ((head.kind > static_cast<std::uint32_t>(Message::Kind::Failure) && !packed) ||
            head.size > largestBody)
            garbled("a bad frame");
        if (packed || head.kind == static_cast<std::uint32_t>(Message::Kind::Chunk)) {
            if (!readChunk(head.id, head.size, packed))
                break;
            continue;
        }
        Message message{static_cast<Message::Kind>(head.kind), head.id};
        std::string text(head.size, '\0');
        if (!readAll(std::as_writable_bytes(std::span(text))))
            break;
        const std::size_t nameEnd = text.find('\n');
        if (nameEnd == std::string::npos)
            garbled("a frame with no name");
        message.name = text.substr(0, nameEnd);
        try {
            message.body = parseJson(std::string_view(text).substr(nameEnd + 1), {});
        } catch (const Failure& failure) {
            garbled(failure.error().message);
        }
        if (auto payload = m_payloads.extract(head.id); payload && message.kind != Message::Kind::Cancel)
            message.payload = std::move(payload.mapped());
        return message;
    }
    return std::nullopt;
}

bool Channel::readChunk(std::uint64_t id, std::size_t size, bool packed)
{
    Bytes& payload = m_payloads[id];
    if (payload.size() > largestPayload || m_payloads.size() > maxOpenPayloads)
        garbled("an endless payload");
    Bytes pieces;
    Bytes& target = packed ? pieces : payload;
    target.resize(target.size() + size);
    if (!readAll(std::span(target).last(size)))
        return false;
    if (packed && !m_unpacker->unpack(pieces, payload))
        garbled("a bad piece");
    return true;
}

bool Channel::writeChunk(std::uint64_t id, ByteSpan& rest, bool packed)
{
    if (packed) {
        const std::scoped_lock lock(m_packing);
        return writeFrame(packedChunk, id, m_packer->pack(rest, chunkSize));
    }
    const ByteSpan chunk = rest.first(std::min(rest.size(), chunkSize));
    rest = rest.subspan(chunk.size());
    return writeFrame(static_cast<std::uint32_t>(Message::Kind::Chunk), id, chunk);
}

bool Channel::writeFrame(std::uint32_t kind, std::uint64_t id, ByteSpan content)
{
    const FrameHead head{id, static_cast<std::uint32_t>(content.size()), kind};
    Bytes frame(sizeof head + content.size());
    std::memcpy(frame.data(), &head, sizeof head);
    std::memcpy(frame.data() + sizeof head, content.data(), content.size());
    const std::scoped_lock lock(m_writing);
    return writeAll(frame);
}

bool Channel::writeAll(ByteSpan bytes)
{
    return stream::writeAll(m_output, bytes);
}

bool Channel::readAll(std::span<std::byte> bytes)
{
    while (!bytes.empty()) {
        if (m_unread.empty() && !fillBuffer())
            return false;
        const std::size_t size = std::min(bytes.size(), m_unread.size());
        std::memcpy(bytes.data(), m_unread.data(), size);
        bytes = bytes.subspan(size);
        m_unread = m_unread.subspan(size);
    }
    return true;
}

bool Channel::fillBuffer()
{
    m_unread = std::span(m_buffer).first(stream::readSome(m_input, m_buffer));
    return !m_unread.empty();
}

} // namespace ks
