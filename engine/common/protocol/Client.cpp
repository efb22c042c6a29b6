#include "engine/common/protocol/Client.h"

#include "engine/common/base/Clock.h"
#include "engine/common/system/Stream.h"

namespace ks {

Unanswered::Unanswered(Reason why, Phase during, Error error)
    : Failure(std::move(error)), reason(why), phase(std::move(during))
{
}

Client::Client(int socket, bool deduplicate)
    : m_socket(socket), m_channel(socket, socket, deduplicate), m_reader([this] { receive(); })
{
}

Client::~Client()
{
    stream::end(m_socket);
}

bool Client::isOpen() const
{
    const std::scoped_lock lock(m_mutex);
    return m_open;
}

Message Client::exchange(Message request, const CallOptions& options, const EventHandler& onEvent)
{
    {
        const std::scoped_lock lock(m_mutex);
        request.id = ++m_lastId;
        m_inboxes[request.id];
    }
    const auto closeInbox = [this](const std::uint64_t* id) {
        const std::scoped_lock lock(m_mutex);
        m_inboxes.erase(*id);
    };
    const std::unique_ptr<const std::uint64_t, decltype(closeInbox)> inbox(&request.id, closeInbox);

    // If this fails, the wait below finds the stop or the end of the stream, and says so.
    m_channel.write(request, options.stop);
    request.payload = Bytes();
    Message answer = await(request.id, options, onEvent);
    if (answer.kind == Message::Kind::Failure)
        throw Failure(unpack<Error>(answer));
    return answer;
}

Message Client::await(std::uint64_t id, const CallOptions& options, const EventHandler& onEvent)
{
    using Reason = Unanswered::Reason;
    const std::stop_callback wake(options.stop, [this] {
        const std::scoped_lock lock(m_mutex);
        m_changed.notify_all();
    });
    Phase phase = options.phase;
    Clock::time_point deadline = phase.limit > 0 ? timeIn(phase.limit) : never();
    bool stopped = false;

    std::unique_lock lock(m_mutex);
    std::deque<Message>& inbox = m_inboxes[id];
    for (;;) {
        const auto mustStop = [&] { return !stopped && options.stop.stop_requested(); };
        const bool inTime =
            m_changed.wait_until(lock, deadline, [&] { return !inbox.empty() || !m_open || mustStop(); });
        if (mustStop()) {
            stopped = true;
            deadline = timeIn(options.grace);
            lock.unlock();
            m_channel.write({Message::Kind::Cancel, id});
            lock.lock();
        } else if (!inbox.empty()) {
            Message message = std::move(inbox.front());
            inbox.pop_front();
            if (message.kind == Message::Kind::Reply || message.kind == Message::Kind::Failure)
                return message;
            lock.unlock();
            if (message.kind == Message::Kind::Phase) {
                Phase next = unpack<Phase>(message);
                if (next.name.empty())
                    next = options.phase;
                if (next.limit <= 0)
                    next.limit = phase.limit;
                else if (!stopped)
                    deadline = timeIn(next.limit);
                phase = std::move(next);
                if (options.onPhase)
                    options.onPhase(phase);
            } else if (message.kind == Message::Kind::Event && onEvent) {
                onEvent(message);
            }
            lock.lock();
        } else if (stopped) {
            throw Unanswered(Reason::Stopped, phase, {Cause::Cancelled, "stopped"});
        } else if (m_garbled) {
            throw Unanswered(Reason::Garbled, phase, *m_garbled);
        } else if (!inTime) {
            throw Unanswered(Reason::TimedOut, phase, {Cause::Driver, "no answer came in time"});
        } else {
            throw Unanswered(Reason::Closed, phase, {Cause::Driver, "the link closed"});
        }
    }
}

void Client::receive()
{
    std::optional<Error> garbled;
    try {
        if (m_channel.readGreeting()) {
            while (std::optional<Message> message = m_channel.read()) {
                std::unique_lock lock(m_mutex);
                if (const auto inbox = m_inboxes.find(message->id); inbox != m_inboxes.end())
                    inbox->second.push_back(std::move(*message));
                lock.unlock();
                m_changed.notify_all();
            }
        }
    } catch (const std::exception&) {
        garbled = currentError();
        stream::end(m_socket); // frees a writer that nobody reads from
    }
    const std::scoped_lock lock(m_mutex);
    m_garbled = garbled;
    m_open = false;
    m_changed.notify_all();
}

} // namespace ks
