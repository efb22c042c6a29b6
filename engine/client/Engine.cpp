#include "engine/client/Engine.h"

#include "engine/client/machines/Machine.h"

#include <deque>

namespace ks {

struct Engine::View {
    struct Entry {
        Job job;
        std::stop_source stop;
    };

    std::deque<Entry> entries; ///< The first is running, if `busy`.
    bool busy = false;
    std::jthread thread; ///< Ends when no entry is left.
};

Engine::Engine() = default;

Engine::~Engine()
{
    disconnect();
    std::unique_lock lock(m_mutex);
    for (bool busy = true; busy;) {
        busy = false;
        for (const auto& [name, view] : m_views) {
            busy = busy || view->busy;
            for (View::Entry& entry : view->entries)
                entry.stop.request_stop();
        }
        if (busy)
            m_changed.wait(lock);
    }
}

std::shared_ptr<Machine> Engine::machine(const std::string& launcher, int copy)
{
    const std::scoped_lock lock(m_mutex);
    std::shared_ptr<Machine>& machine = m_machines[{launcher, copy}];
    if (!machine)
        machine = std::make_shared<Machine>(launcher);
    return machine;
}

void Engine::forget(const std::string& launcher)
{
    std::unique_lock lock(m_mutex);
    auto entry = m_machines.extract({launcher, 0});
    lock.unlock();
    if (!entry)
        return;
    entry.mapped()->disconnect();
    // Destroying a machine waits for its process to end, which must not block the caller.
    submit("close " + launcher, [machine = std::move(entry.mapped())](const std::stop_token&) {});
}

void Engine::disconnect()
{
    const std::scoped_lock lock(m_mutex);
    for (const auto& [name, machine] : m_machines)
        machine->disconnect();
}

void Engine::submit(const std::string& view, Job job, Running running)
{
    const std::scoped_lock lock(m_mutex);
    std::erase_if(m_views, [](const auto& entry) { return !entry.second->busy; });
    std::unique_ptr<View>& queue = m_views[view];
    if (!queue)
        queue = std::make_unique<View>();
    for (std::size_t k = running == Running::Finish ? 1 : 0; k < queue->entries.size(); ++k)
        queue->entries[k].stop.request_stop();
    queue->entries.push_back({std::move(job), {}});
    if (!std::exchange(queue->busy, true))
        queue->thread = std::jthread([this, &served = *queue] { work(served); });
}

void Engine::stop(const std::string& view)
{
    const std::scoped_lock lock(m_mutex);
    if (const auto found = m_views.find(view); found != m_views.end()) {
        for (View::Entry& entry : found->second->entries)
            entry.stop.request_stop();
    }
}

void Engine::wait(const std::string& view)
{
    std::unique_lock lock(m_mutex);
    m_changed.wait(lock, [&] {
        const auto found = m_views.find(view);
        return found == m_views.end() || !found->second->busy;
    });
}

void Engine::work(View& view)
{
    std::unique_lock lock(m_mutex);
    while (!view.entries.empty()) {
        Job job = std::move(view.entries.front().job);
        const std::stop_token stop = view.entries.front().stop.get_token();
        lock.unlock();
        job(stop);
        job = nullptr;
        lock.lock();
        view.entries.pop_front();
        view.busy = !view.entries.empty();
        m_changed.notify_all();
    }
}

} // namespace ks
