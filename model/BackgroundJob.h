// Runs work as an Engine job, and delivers its result on the window's thread.
#pragma once

#include "engine/client/Engine.h"
#include "engine/common/base/Error.h"

#include <QObject>

namespace ks {

/// Make it the last member of its owner: destroying it waits for the job, which may use the others.
class BackgroundJob : public QObject {
    Q_OBJECT
public:
    /// Runs on the window's thread. May be empty.
    using Delivery = std::function<void()>;
    /// Runs on the job's thread. May fail.
    using Work = std::function<Delivery(const std::stop_token&)>;

    explicit BackgroundJob(Engine& engine);
    ~BackgroundJob() override;

    /// Replaces work that still waits. Work that was stopped delivers nothing.
    void start(Work work, Engine::Running running = Engine::Running::Stop);
    /// For work that must be done and delivered whatever follows it, in order.
    void insist(Work work);
    void stop();
    /// From the job's thread, for progress.
    void post(Delivery delivery);

signals:
    void failed(const ks::Error& error);

private:
    Delivery attempt(const Work& work, const std::stop_token& stop);

    Engine& m_engine;
    std::string m_view;
    std::uint64_t m_era = 0; ///< What was started in an earlier one is no longer wanted.
};

} // namespace ks
