// One login or allocation, from the launcher's start to its end.
#pragma once

#include "engine/client/machines/Login.h"
#include "engine/common/protocol/Client.h"

#include <atomic>

namespace ks {

/// A thread of its own connects and then watches, so that a call which is stopped loses neither a place in a
/// queue nor a login. Once it is down, it stays so.
class RemoteLink : public Endpoint {
public:
    /// `tell` is called for each new state, on any thread, and must not call back.
    RemoteLink(std::string launcher, const LinkOptions& options, std::function<void(const LinkState&)> tell);
    /// Closes, and waits for the launcher to end.
    ~RemoteLink() override;

    Message exchange(Message request, const CallOptions& options, const EventHandler& onEvent) override;

    LinkState state() const;
    void answer(std::string text);
    /// Does not wait.
    void close();
    bool hasEnded() const { return m_ended; }
    int processId() const { return m_processId; }

private:
    void live();
    /// Gives the reason why the link is down.
    std::string watch();
    void listen(double interval, const std::stop_token& stop, const std::function<void()>& onBeat);
    void setState(LinkState state);
    std::optional<std::string> takeAnswer();
    /// Fails if the link is down, or on a stop.
    void awaitState(bool (LinkState::*reached)() const, const std::stop_token& stop);

    std::string m_launcher;
    std::function<void(const LinkState&)> m_tell;
    std::stop_source m_closing;
    Login m_login;
    std::optional<Client> m_client;
    mutable std::mutex m_mutex;
    std::condition_variable_any m_changed;
    LinkState m_state{LinkState::Kind::Connecting};
    std::optional<std::string> m_answer;
    std::optional<std::string> m_trouble; ///< An empty text: the stream has ended.
    std::atomic<bool> m_ended = false;
    std::atomic<int> m_processId = 0;
    std::jthread m_thread;
};

} // namespace ks
