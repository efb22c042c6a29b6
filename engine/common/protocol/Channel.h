// Frames messages on a byte stream.
#pragma once

#include "engine/common/protocol/Message.h"

#include <memory>
#include <mutex>
#include <stop_token>

namespace ks {

class PiecePacker;
class PieceUnpacker;

/// One thread reads; any may write. A payload goes in chunks, so that other messages can overtake it.
class Channel {
public:
    /// The descriptors stay the caller's. With `deduplicate`, what a payload shares with an earlier one is
    /// not sent again.
    Channel(int input, int output, bool deduplicate = false);
    ~Channel();

    void writeGreeting();
    /// Skips whatever a login printed before the greeting. False at the end of the stream; fails if the
    /// other side speaks another version.
    bool readGreeting();

    /// False if the other side is gone, or a stop came before the payload's end. A Cancel must then follow.
    bool write(const Message& message, const std::stop_token& stop = {});
    /// Empty at the end of the stream. Fails on bytes that are no message.
    std::optional<Message> read();

private:
    bool writeChunk(std::uint64_t id, ByteSpan& rest, bool packed);
    bool writeFrame(std::uint32_t kind, std::uint64_t id, ByteSpan content);
    bool readChunk(std::uint64_t id, std::size_t size, bool packed);
    bool writeAll(ByteSpan bytes);
    bool readAll(std::span<std::byte> bytes);
    bool fillBuffer();

    int m_input, m_output;
    std::mutex m_writing, m_packing;
    std::unique_ptr<PiecePacker> m_packer;
    std::unique_ptr<PieceUnpacker> m_unpacker; ///< Only a server has one.
    Bytes m_buffer;
    std::span<const std::byte> m_unread;
    std::map<std::uint64_t, Bytes> m_payloads;
};

} // namespace ks
