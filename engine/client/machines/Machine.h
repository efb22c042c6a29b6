// The link to one machine's worker.
#pragma once

#include "engine/client/machines/LinkState.h"
#include "engine/common/protocol/Endpoint.h"

#include <memory>
#include <mutex>

namespace ks {

class LocalWorker;
class RemoteLink;

/// Starts the worker with the first call. This machine's is started again after it was lost; another's only
/// after retry(), since that takes a login or an allocation. Any threads may call at once.
/// After a stop a call returns at once, and the worker ends what it was doing.
class Machine : public Endpoint {
public:
    /// Called on any thread, one call at a time. It must not call the machine.
    using Observer = std::function<void(const LinkState&)>;

    /// The launcher is a command such as "ssh gpu1"; empty for this machine.
    explicit Machine(std::string launcher = {});
    ~Machine() override;

    const std::string& launcher() const { return m_launcher; }
    bool isRemote() const { return !m_launcher.empty(); }
    Message exchange(Message request, const CallOptions& options, const EventHandler& onEvent) override;

    /// Differs for each worker: what an earlier one held is gone.
    std::uint64_t generation() const;
    /// Of the worker or its launcher; 0 if none runs.
    int processId() const;

    // None of these waits, and they do nothing for this machine, which is always connected.
    void configure(const LinkOptions& options, Observer observer);
    LinkState state() const;
    /// To the question that the state holds.
    void answer(const std::string& text);
    /// Ends the login or the allocation. Calls fail until retry().
    void disconnect();
    /// Lets the next call connect again, if the link is down.
    void retry();

private:
    std::shared_ptr<LocalWorker> localWorker();
    std::shared_ptr<RemoteLink> remoteLink();

    std::string m_launcher;
    std::mutex m_telling;
    Observer m_observer;
    mutable std::mutex m_mutex;
    LinkOptions m_options;
    std::shared_ptr<LocalWorker> m_local;
    std::shared_ptr<RemoteLink> m_remote;
    std::vector<std::shared_ptr<RemoteLink>> m_closing;
    std::uint64_t m_generation = 0;
    bool m_unwanted = false;
};

} // namespace ks
