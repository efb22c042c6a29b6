// The server side of a channel.
#pragma once

#include "engine/common/protocol/Channel.h"

#include <condition_variable>
#include <deque>
#include <functional>
#include <stop_token>

namespace ks {

/// One request, while it is being served. Any thread may use it.
class Call {
public:
    Call(Channel& channel, std::uint64_t id, std::stop_token stop);

    const std::stop_token& stop() const { return m_stop; }
    /// Fails with Cause::Cancelled if the client has cancelled the request.
    void checkStop() const;
    void enter(const Phase& phase) { send(pack(Message::Kind::Phase, phase)); }
    template <class Event>
    void report(const Event& event)
    {
        send(pack(Message::Kind::Event, event));
    }
    void send(Message message);

private:
    Channel& m_channel;
    std::uint64_t m_id;
    std::stop_token m_stop;
    std::mutex m_sending;
};

class Server {
public:
    enum class Threading {
        Serial,     ///< One request at a time, on the thread of run(): drivers want that.
        Concurrent, ///< A thread for each request.
    };

    Server(int input, int output);

    /// `handler(const Request&, Call&)` gives the reply, or fails.
    template <class Request, class Handler>
    void on(Handler handler)
    {
        m_handlers[Request::name] = [handler](Message& message, Call& call) {
            Request request = unpack<Request>(message);
            message.payload = Bytes();
            return pack<typename Request::Reply>(Message::Kind::Reply, handler(std::move(request), call));
        };
    }

    /// Serves until the other side closes. Then every call is stopped; if one has not ended `grace`
    /// seconds later, the process exits, since a driver may never return.
    void run(Threading threading, double grace);

private:
    void receive(Threading threading);
    void answer(Message request);

    Channel m_channel;
    std::map<std::string, std::function<Message(Message&, Call&)>> m_handlers;
    std::mutex m_mutex;
    std::condition_variable m_changed;
    std::map<std::uint64_t, std::stop_source> m_calls;
    std::deque<Message> m_queue;
    bool m_closed = false;
};

} // namespace ks
