// The client side of a channel. Any number of threads may have calls under way.
#pragma once

#include "engine/common/protocol/Channel.h"
#include "engine/common/protocol/Endpoint.h"

#include <condition_variable>
#include <deque>
#include <thread>

namespace ks {

/// A call that got no final answer. The owner of the process decides how to report it.
class Unanswered : public Failure {
public:
    enum class Reason { Closed, Garbled, TimedOut, Stopped };

    Unanswered(Reason why, Phase during, Error error);

    Reason reason;
    Phase phase;
};

class Client : public Endpoint {
public:
    /// The socket stays the caller's, but is shut down with the client. For `deduplicate`, see Channel.
    explicit Client(int socket, bool deduplicate = false);
    ~Client() override;

    Message exchange(Message request, const CallOptions& options, const EventHandler& onEvent) override;

    bool isOpen() const;

private:
    void receive();
    Message await(std::uint64_t id, const CallOptions& options, const EventHandler& onEvent);

    int m_socket;
    Channel m_channel;
    mutable std::mutex m_mutex;
    std::condition_variable m_changed;
    std::map<std::uint64_t, std::deque<Message>> m_inboxes;
    std::uint64_t m_lastId = 0;
    bool m_open = true;
    std::optional<Error> m_garbled;
    std::jthread m_reader;
};

} // namespace ks
