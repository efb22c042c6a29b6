#include "engine/client/machines/LocalWorker.h"

#include "engine/client/files/Installation.h"
#include "engine/common/base/Text.h"
#include "engine/common/protocol/Heartbeat.h"
#include "engine/common/system/Stream.h"

namespace ks {
namespace {

/// In seconds.
constexpr double watchTick = 0.1, askInterval = 0.25, patienceAfterStop = 2, leastPatience = 3,
                 mostPatience = 10;

} // namespace

LocalWorker::LocalWorker()
    : m_process({{workerPath()}, ProcessSpec::Link::Stdio}),
      m_client(std::in_place, m_process.socket()),
      m_asker([this](const std::stop_token& stop) { ask(stop); }),
      m_watcher([this](const std::stop_token& stop) { watch(stop); })
{
}

LocalWorker::~LocalWorker()
{
    stream::end(m_process.socket());
    m_asker = {};
    m_watcher = {};
    m_client.reset();
    m_process.waitForExit(1);
}

Message LocalWorker::exchange(Message request, const CallOptions& options, const EventHandler& onEvent)
{
    std::unique_lock lock(m_mutex);
    auto entry = m_patience.insert(std::clamp(options.patience, leastPatience, mostPatience));
    if (m_patience.size() == 1)
        m_changed.notify_all();
    lock.unlock();
    const auto leave = [this](const auto* own) {
        const std::scoped_lock leaving(m_mutex);
        m_patience.erase(*own);
    };
    const std::unique_ptr<decltype(entry), decltype(leave)> underWay(&entry, leave);
    const std::stop_callback noteStop(options.stop, [this] {
        const std::scoped_lock stopping(m_mutex);
        ++m_stops;
        m_changed.notify_all();
    });
    try {
        return m_client->exchange(std::move(request), options, onEvent);
    } catch (const Unanswered& unanswered) {
        if (unanswered.reason != Unanswered::Reason::Closed)
            throw Failure(unanswered.error());
        if (m_killed)
            fail(Cause::Driver, "the worker stopped answering, and is replaced by a new one");
        m_process.waitForExit(1);
        const std::string said(trimmed(m_process.takeErrors()));
        fail(Cause::Driver, concat("the worker ", m_process.describeExit(), said.empty() ? "" : ": ", said));
    }
}

void LocalWorker::awaitVerdict(const std::stop_token& stop)
{
    std::unique_lock lock(m_mutex);
    m_changed.wait(lock, stop, [&, stops = m_stops] { return m_answeredStops >= stops || m_killed; });
}

void LocalWorker::ask(const std::stop_token& stop)
{
    std::unique_lock lock(m_mutex);
    const auto wasStopped = [this] { return m_stops > m_answeredStops; };
    while (m_changed.wait(lock, stop, [&] { return !m_patience.empty() || wasStopped(); }) &&
           !stop.stop_requested()) {
        if (!m_changed.wait_until(lock, stop, timeIn(askInterval), wasStopped) && m_patience.empty())
            continue;
        const std::uint64_t stops = m_stops;
        m_asking = true;
        m_silence = 0;
        m_changed.notify_all();
        lock.unlock();
        try {
            m_client->call(Ping(), {stop});
        } catch (const Failure&) { // NOLINT(bugprone-empty-catch): the calls learn of its end by themselves
        }
        lock.lock();
        m_asking = false;
        m_answeredStops = stops;
        m_changed.notify_all();
    }
}

void LocalWorker::watch(const std::stop_token& stop)
{
    std::unique_lock lock(m_mutex);
    while (m_changed.wait(lock, stop, [this] { return m_asking; }) && !stop.stop_requested()) {
        if (m_changed.wait_until(lock, stop, timeIn(watchTick), [this] { return !m_asking; }))
            continue;
        m_silence += watchTick;
        if (m_silence > (m_stops > m_answeredStops ? patienceAfterStop
                         : m_patience.empty()      ? mostPatience
                                                   : *m_patience.begin())) {
            m_killed = true;
            m_process.kill();
            stream::end(m_process.socket());
            m_changed.notify_all();
            return;
        }
    }
}

} // namespace ks
