#include "engine/common/protocol/Server.h"

#include "engine/common/base/Clock.h"
#include "engine/common/base/Text.h"

#include <cstdlib>
#include <thread>

namespace ks {

Call::Call(Channel& channel, std::uint64_t id, std::stop_token stop)
    : m_channel(channel), m_id(id), m_stop(std::move(stop))
{
}

void Call::checkStop() const
{
    if (m_stop.stop_requested())
        fail(Cause::Cancelled, "stopped");
}

void Call::send(Message message)
{
    message.id = m_id;
    const std::scoped_lock lock(m_sending);
    m_channel.write(message);
}

Server::Server(int input, int output) : m_channel(input, output) {}

void Server::run(Threading threading, double grace)
{
    m_channel.writeGreeting();
    const std::jthread reader([&] {
        receive(threading);
        std::unique_lock lock(m_mutex);
        m_closed = true;
        auto calls = m_calls;
        m_changed.notify_all();
        lock.unlock();
        for (auto& [id, stop] : calls)
            stop.request_stop();
        lock.lock();
        if (!m_changed.wait_until(lock, timeIn(grace), [&] { return m_calls.empty(); }))
            std::_Exit(0);
    });

    std::unique_lock lock(m_mutex);
    for (;;) {
        m_changed.wait(lock, [&] { return m_closed || !m_queue.empty(); });
        if (m_queue.empty())
            return;
        Message request = std::move(m_queue.front());
        m_queue.pop_front();
        lock.unlock();
        answer(std::move(request));
        lock.lock();
    }
}

void Server::receive(Threading threading)
{
    try {
        while (std::optional<Message> message = m_channel.read()) {
            std::unique_lock lock(m_mutex);
            const auto known = m_calls.find(message->id);
            if (message->kind == Message::Kind::Cancel && known != m_calls.end()) {
                std::stop_source stop = known->second;
                lock.unlock();
                stop.request_stop();
            } else if (message->kind == Message::Kind::Request && known == m_calls.end()) {
                m_calls[message->id];
                if (threading == Threading::Concurrent)
                    std::thread(&Server::answer, this, std::move(*message)).detach();
                else
                    m_queue.push_back(std::move(*message));
                m_changed.notify_all();
            }
        }
    } catch (const std::exception& error) {
        std::fprintf(stderr, "kernelscope-worker: %s\n", error.what());
    }
}

void Server::answer(Message request)
{
    std::unique_lock lock(m_mutex);
    Call call(m_channel, request.id, m_calls[request.id].get_token());
    lock.unlock();
    try {
        const auto handler = m_handlers.find(request.name);
        if (handler == m_handlers.end())
            fail(Cause::Driver, concat("the worker does not know the request '", request.name, "'"));
        call.checkStop();
        call.send(handler->second(request, call));
    } catch (const std::exception&) {
        call.send(pack(Message::Kind::Failure, currentError()));
    }
    lock.lock();
    m_calls.erase(request.id);
    m_changed.notify_all();
}

} // namespace ks
