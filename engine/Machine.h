// The link to one machine's worker.
#pragma once

#include "engine/protocol/Endpoint.h"

#include <memory>
#include <mutex>

namespace ks {

/// Starts the worker with the first call, and again after it was lost. Any threads may call at once.
/// After a stop a call returns at once, and the worker ends what it was doing.
class Machine : public Endpoint {
public:
    /// The launcher is a command such as "ssh gpu1"; empty for this machine.
    explicit Machine(std::string launcher = {});
    ~Machine() override;

    const std::string& launcher() const { return m_launcher; }
    Message exchange(Message request, const CallOptions& options, const EventHandler& onEvent) override;

    /// Differs for each worker: what an earlier one held is gone.
    std::uint64_t generation() const;
    /// Of the worker or its launcher; 0 if none runs.
    int processId() const;

private:
    struct Link;

    std::shared_ptr<Link> connect();

    std::string m_launcher;
    mutable std::mutex m_mutex;
    std::shared_ptr<Link> m_link;
    std::uint64_t m_generation = 0;
};

} // namespace ks
