// Reads and writes the byte stream behind a descriptor.
#pragma once

#include "engine/common/base/Bytes.h"

#include <optional>
#include <string>

namespace ks::stream {

inline constexpr int standardInput = 0;

// These two block, and take a pipe too.
bool writeAll(int descriptor, ByteSpan bytes);                 ///< False if the other side is gone.
std::size_t readSome(int descriptor, std::span<std::byte> to); ///< 0 at the end.

/// What can be read at once, left in place.
std::string peek(int socket, std::size_t most);
/// Drops bytes that peek() has shown.
void skip(int socket, std::size_t size);
/// How much could be written at once; nothing if the other side is gone.
std::optional<std::size_t> writeSome(int socket, ByteSpan bytes);

enum class Awaited { Data, Room, End };
/// False if the time passes first. The stream's end always ends the wait.
bool await(int socket, Awaited awaited, double seconds);

/// The other side reads the end of the stream, and a write that is stuck fails.
void endWriting(int socket);
/// The same for reading too.
void end(int socket);

} // namespace ks::stream
