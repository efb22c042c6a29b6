#include "engine/protocol/Channel.h"

#include "engine/core/Text.h"
#include "engine/core/Version.h"

#include <cerrno>
#include <cstring>

#include <sys/socket.h>
#include <unistd.h>

namespace ks {
namespace {

constexpr std::string_view magic = "\x01\x02kernelscope\x03";
constexpr int protocolVersion = 1;
constexpr std::size_t chunkSize = 256 << 10;
constexpr std::size_t largestBody = 64 << 20;
constexpr std::size_t largestPayload = 16ULL << 30;
constexpr std::size_t largestBanner = 1 << 20;
constexpr std::size_t mostOpenPayloads = 256;

/// Little-endian, as are all machines that a worker runs on.
struct FrameHead {
    std::uint64_t id = 0;
    std::uint32_t size = 0;
    std::uint32_t kind = 0;
};

std::string ownVersion()
{
    return concat(productVersion(), '/', protocolVersion);
}

[[noreturn]] void garbled(std::string_view reason)
{
    fail(Cause::Driver, concat("the link carried something other than our protocol (", reason, ")"));
}

} // namespace

Channel::Channel(int input, int output) : m_input(input), m_output(output), m_buffer(64 << 10) {}

void Channel::writeGreeting()
{
    const std::scoped_lock lock(m_writing);
    writeAll(asBytes(concat(magic, ownVersion(), '\n')));
}

bool Channel::readGreeting()
{
    std::byte next{};
    for (bool found = false; !found;) {
        if (!readAll({&next, 1}))
            return false;
        const std::scoped_lock lock(m_bannerMutex);
        m_banner += static_cast<char>(next);
        found = m_banner.ends_with(magic);
        if (found)
            m_banner.resize(m_banner.size() - magic.size());
        else if (m_banner.size() > largestBanner)
            garbled("no greeting in the first MiB");
    }
    std::string version;
    while (version.size() < 64 && readAll({&next, 1}) && next != std::byte('\n'))
        version += static_cast<char>(next);
    if (version == ownVersion() + "\r")
        garbled("a terminal changes its bytes: take -t or --pty out of the launcher");
    if (version != ownVersion())
        fail(Cause::Driver,
             concat("the worker is version ", version, ", but this program needs ", ownVersion()));
    return true;
}

std::string Channel::banner() const
{
    const std::scoped_lock lock(m_bannerMutex);
    return m_banner;
}

bool Channel::write(const Message& message)
{
    const std::string body = concat(message.name, '\n', jsonText(message.body, -1));
    if (body.size() > largestBody)
        fail(Cause::Usage, "a message to or from the worker passes the limit of 64 MiB");
    for (ByteSpan rest = message.payload; !rest.empty();) {
        const ByteSpan chunk = rest.first(std::min(rest.size(), chunkSize));
        if (!writeFrame(Message::Kind::Chunk, message.id, chunk))
            return false;
        rest = rest.subspan(chunk.size());
    }
    return writeFrame(message.kind, message.id, asBytes(body));
}

std::optional<Message> Channel::read()
{
    for (FrameHead head; readAll(std::as_writable_bytes(std::span(&head, 1)));) {
        if (head.kind > static_cast<std::uint32_t>(Message::Kind::Failure) || head.size > largestBody)
            garbled("a bad frame");
        Message message{static_cast<Message::Kind>(head.kind), head.id};
        if (message.kind == Message::Kind::Chunk) {
            Bytes& payload = m_payloads[head.id];
            if (payload.size() > largestPayload || m_payloads.size() > mostOpenPayloads)
                garbled("an endless payload");
            payload.resize(payload.size() + head.size);
            if (!readAll(std::span(payload).last(head.size)))
                break;
            continue;
        }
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
        if (message.kind != Message::Kind::Cancel) {
            if (auto payload = m_payloads.extract(head.id))
                message.payload = std::move(payload.mapped());
        }
        return message;
    }
    return std::nullopt;
}

bool Channel::writeFrame(Message::Kind kind, std::uint64_t id, ByteSpan content)
{
    const FrameHead head{id, static_cast<std::uint32_t>(content.size()), static_cast<std::uint32_t>(kind)};
    Bytes frame(sizeof head + content.size());
    std::memcpy(frame.data(), &head, sizeof head);
    std::memcpy(frame.data() + sizeof head, content.data(), content.size());
    const std::scoped_lock lock(m_writing);
    return writeAll(frame);
}

bool Channel::writeAll(ByteSpan bytes)
{
    while (!bytes.empty()) {
        ssize_t written = ::send(m_output, bytes.data(), bytes.size(), MSG_NOSIGNAL);
        if (written < 0 && errno == ENOTSOCK)
            written = ::write(m_output, bytes.data(), bytes.size());
        if (written >= 0)
            bytes = bytes.subspan(static_cast<std::size_t>(written));
        else if (errno != EINTR)
            return false;
    }
    return true;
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
    ssize_t size = 0;
    do
        size = ::read(m_input, m_buffer.data(), m_buffer.size());
    while (size < 0 && errno == EINTR);
    m_unread = std::span(m_buffer).first(static_cast<std::size_t>(std::max<ssize_t>(size, 0)));
    return size > 0;
}

} // namespace ks
