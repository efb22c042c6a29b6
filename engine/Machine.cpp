#include "engine/Machine.h"

#include "engine/Installation.h"
#include "engine/core/Text.h"
#include "engine/protocol/Client.h"
#include "engine/protocol/Process.h"

#include <atomic>

namespace ks {
namespace {

ProcessSpec workerSpec(const std::string& launcher)
{
    ProcessSpec spec{splitWords(launcher), ProcessSpec::Link::Stdio};
    spec.ownGroup = spec.command.empty();
    spec.command.push_back(workerPath());
    return spec;
}

std::uint64_t nextGeneration()
{
    static std::atomic<std::uint64_t> last = 0;
    return ++last;
}

} // namespace

struct Machine::Link {
    explicit Link(const ProcessSpec& spec) : process(spec), client(std::in_place, process.socket()) {}
    ~Link()
    {
        client.reset();
        process.waitForExit(1);
    }

    Process process;
    std::optional<Client> client;
};

Machine::Machine(std::string launcher) : m_launcher(std::move(launcher)), m_generation(nextGeneration()) {}

Machine::~Machine() = default;

Message Machine::exchange(Message request, const CallOptions& options, const EventHandler& onEvent)
{
    if (options.stop.stop_requested())
        fail(Cause::Cancelled, "stopped");
    const std::shared_ptr<Link> link = connect();
    try {
        return link->client->exchange(std::move(request), options, onEvent);
    } catch (const Unanswered& unanswered) {
        if (unanswered.reason != Unanswered::Reason::Closed)
            throw Failure(unanswered.error());
        link->process.waitForExit(1);
        const std::string said(trimmed(link->process.takeErrors()));
        fail(Cause::Driver,
             concat(m_launcher.empty() ? "the worker " : concat("the launcher '", m_launcher, "' "),
                    link->process.describeExit(), said.empty() ? "" : ": ", said));
    }
}

std::uint64_t Machine::generation() const
{
    const std::scoped_lock lock(m_mutex);
    return m_link && !m_link->client->isOpen() ? 0 : m_generation;
}

int Machine::processId() const
{
    const std::scoped_lock lock(m_mutex);
    return m_link ? m_link->process.id() : 0;
}

std::shared_ptr<Machine::Link> Machine::connect()
{
    const std::scoped_lock lock(m_mutex);
    if (m_link && !m_link->client->isOpen()) {
        m_link.reset();
        m_generation = nextGeneration();
    }
    if (!m_link)
        m_link = std::make_shared<Link>(workerSpec(m_launcher));
    return m_link;
}

} // namespace ks
