#include "engine/common/system/Stream.h"

#include <algorithm>
#include <cerrno>

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

namespace ks::stream {
namespace {

std::size_t countOf(ssize_t result)
{
    return static_cast<std::size_t>(std::max<ssize_t>(result, 0));
}

} // namespace

bool writeAll(int descriptor, ByteSpan bytes)
{
    while (!bytes.empty()) {
        ssize_t written = send(descriptor, bytes.data(), bytes.size(), MSG_NOSIGNAL);
        if (written < 0 && errno == ENOTSOCK)
            written = write(descriptor, bytes.data(), bytes.size());
        if (written < 0 && errno != EINTR)
            return false;
        bytes = bytes.subspan(countOf(written));
    }
    return true;
}

std::size_t readSome(int descriptor, std::span<std::byte> to)
{
    ssize_t size = 0;
    do
        size = read(descriptor, to.data(), to.size());
    while (size < 0 && errno == EINTR);
    return countOf(size);
}

std::string peek(int socket, std::size_t most)
{
    std::string seen(most, '\0');
    seen.resize(countOf(recv(socket, seen.data(), most, MSG_PEEK | MSG_DONTWAIT)));
    return seen;
}

void skip(int socket, std::size_t size)
{
    std::string dropped(size, '\0');
    recv(socket, dropped.data(), size, MSG_WAITALL);
}

std::optional<std::size_t> writeSome(int socket, ByteSpan bytes)
{
    const ssize_t sent = send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    return sent < 0 && errno != EAGAIN && errno != EINTR ? std::nullopt : std::optional(countOf(sent));
}

bool await(int socket, Awaited awaited, double seconds)
{
    const int events = awaited == Awaited::Data ? POLLIN : awaited == Awaited::Room ? POLLOUT : POLLRDHUP;
    pollfd wanted{socket, static_cast<short>(events)};
    return poll(&wanted, 1, static_cast<int>(1000 * seconds)) > 0;
}

void endWriting(int socket)
{
    shutdown(socket, SHUT_WR);
}

void end(int socket)
{
    shutdown(socket, SHUT_RDWR);
}

} // namespace ks::stream
