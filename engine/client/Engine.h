// Runs jobs off the caller's thread, and keeps the links to machines.
#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

namespace ks {

class Machine;

/// Jobs come from views. Each view has a thread, so that a slice of a buffer does not wait for a tuning run.
/// Every job is called exactly once, so that it can give its one final event: a job that a newer one has
/// replaced is called with its token already stopped.
class Engine {
public:
    using Job = std::function<void(const std::stop_token&)>;

    /// What a new job does to the one that its view is running. Those that still wait are always replaced.
    enum class Running { Stop, Finish };

    Engine();
    /// Stops all jobs and waits for them.
    ~Engine();

    /// The same launcher gives the same machine; the empty one is this machine. Each `copy` of a launcher has
    /// a login or an allocation of its own.
    std::shared_ptr<Machine> machine(const std::string& launcher = {}, int copy = 0);
    /// Closes the link.
    void forget(const std::string& launcher);
    /// Closes the links to all other machines in parallel, and does not wait.
    void disconnect();

    /// The job must not throw.
    void submit(const std::string& view, Job job, Running running = Running::Stop);
    void stop(const std::string& view);
    /// Blocks until the view has no job. After stop() this returns quickly.
    void wait(const std::string& view);

private:
    struct View;

    void work(View& view);

    std::mutex m_mutex;
    std::condition_variable m_changed;
    std::map<std::pair<std::string, int>, std::shared_ptr<Machine>> m_machines;
    std::map<std::string, std::unique_ptr<View>> m_views;
};

} // namespace ks
