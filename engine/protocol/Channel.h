// Frames messages on a byte stream.
#pragma once

#include "engine/protocol/Message.h"

#include <mutex>

namespace ks {

/// One thread reads; any may write. A payload goes in chunks, so that a Cancel can overtake it.
class Channel {
public:
    /// The descriptors stay the caller's.
    Channel(int input, int output);

    void writeGreeting();
    /// Skips whatever a login printed before the greeting. False at the end of the stream; fails if the
    /// other side speaks another version.
    bool readGreeting();
    /// What came before the greeting.
    std::string banner() const;

    /// False if the other side is gone.
    bool write(const Message& message);
    /// Empty at the end of the stream. Fails on bytes that are no message.
    std::optional<Message> read();

private:
    bool writeFrame(Message::Kind kind, std::uint64_t id, ByteSpan content);
    bool writeAll(ByteSpan bytes);
    bool readAll(std::span<std::byte> bytes);
    bool fillBuffer();

    int m_input, m_output;
    std::mutex m_writing;
    mutable std::mutex m_bannerMutex;
    std::string m_banner;
    Bytes m_buffer;
    std::span<const std::byte> m_unread;
    std::map<std::uint64_t, Bytes> m_payloads;
};

} // namespace ks
