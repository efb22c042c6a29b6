// This machine's worker, which is killed if it stops answering.
#pragma once

#include "engine/common/base/Clock.h"
#include "engine/common/protocol/Client.h"
#include "engine/common/system/Process.h"

#include <atomic>
#include <set>

namespace ks {

/// While calls are under way, one thread asks the worker for a sign of life and another counts the silence,
/// since even asking blocks once the worker has stopped reading.
class LocalWorker : public Endpoint {
public:
    LocalWorker();
    ~LocalWorker() override;

    Message exchange(Message request, const CallOptions& options, const EventHandler& onEvent) override;

    /// After a stop, waits until the worker has either answered or been killed.
    void awaitVerdict(const std::stop_token& stop);
    bool isOpen() const { return !m_killed && m_client->isOpen(); }
    int processId() const { return m_process.id(); }

private:
    void ask(const std::stop_token& stop);
    void watch(const std::stop_token& stop);

    Process m_process;
    std::optional<Client> m_client;
    std::mutex m_mutex;
    std::condition_variable_any m_changed;
    std::multiset<double> m_patience; ///< Of the calls under way.
    std::uint64_t m_stops = 0, m_answeredStops = 0;
    bool m_asking = false;
    double m_silence = 0; ///< Seconds, counted in ticks, so that the time of a suspend is no part of it.
    std::atomic<bool> m_killed = false;
    std::jthread m_asker, m_watcher;
};

} // namespace ks
