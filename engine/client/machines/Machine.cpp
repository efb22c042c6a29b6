#include "engine/client/machines/Machine.h"

#include "engine/client/machines/LocalWorker.h"
#include "engine/client/machines/RemoteLink.h"
#include "engine/client/machines/ReplyValidation.h"
#include "engine/common/base/Text.h"

#include <atomic>

namespace ks {
namespace {

std::uint64_t nextGeneration()
{
    static std::atomic<std::uint64_t> last = 0;
    return ++last;
}

} // namespace

Machine::Machine(std::string launcher) : m_launcher(std::move(launcher)), m_generation(nextGeneration()) {}

Machine::~Machine() = default;

Message Machine::exchange(Message request, const CallOptions& options, const EventHandler& onEvent)
{
    if (options.stop.stop_requested())
        fail(Cause::Cancelled, "stopped");
    try {
        if (isRemote())
            return remoteLink()->exchange(std::move(request), options, onEvent);
    } catch (const Failure& failure) {
        throw Failure(confined(failure.error()));
    }
    localWorker()->awaitVerdict(options.stop);
    return localWorker()->exchange(std::move(request), options, onEvent);
}

std::uint64_t Machine::generation() const
{
    const std::scoped_lock lock(m_mutex);
    return m_local && !m_local->isOpen() ? 0 : m_generation;
}

int Machine::processId() const
{
    const std::scoped_lock lock(m_mutex);
    return m_local ? m_local->processId() : m_remote ? m_remote->processId() : 0;
}

void Machine::configure(const LinkOptions& options, Observer observer)
{
    const std::scoped_lock lock(m_mutex, m_telling);
    m_options = options;
    m_observer = std::move(observer);
}

LinkState Machine::state() const
{
    const std::scoped_lock lock(m_mutex);
    return m_remote ? m_remote->state()
                    : LinkState{isRemote() ? LinkState::Kind::Idle : LinkState::Kind::Connected};
}

void Machine::answer(const std::string& text)
{
    const std::scoped_lock lock(m_mutex);
    if (m_remote)
        m_remote->answer(text);
}

void Machine::disconnect()
{
    const std::scoped_lock lock(m_mutex);
    m_unwanted = true;
    if (m_remote)
        m_remote->close();
}

void Machine::retry()
{
    const std::scoped_lock lock(m_mutex);
    m_unwanted = false;
    if (!m_remote || !m_remote->state().isDown())
        return;
    std::erase_if(m_closing, [](const std::shared_ptr<RemoteLink>& link) { return link->hasEnded(); });
    m_closing.push_back(std::exchange(m_remote, nullptr));
    m_generation = nextGeneration();
}

std::shared_ptr<LocalWorker> Machine::localWorker()
{
    const std::scoped_lock lock(m_mutex);
    if (m_local && !m_local->isOpen()) {
        m_local.reset();
        m_generation = nextGeneration();
    }
    if (!m_local)
        m_local = std::make_shared<LocalWorker>();
    return m_local;
}

std::shared_ptr<RemoteLink> Machine::remoteLink()
{
    const std::scoped_lock lock(m_mutex);
    if (!m_remote && m_unwanted)
        fail(Cause::Driver, concat("'", m_launcher, "' is not connected"));
    if (!m_remote) {
        m_remote = std::make_shared<RemoteLink>(m_launcher, m_options, [this](const LinkState& state) {
            const std::scoped_lock telling(m_telling);
            if (m_observer)
                m_observer(state);
        });
    }
    return m_remote;
}

} // namespace ks
