#include "engine/client/machines/RemoteLink.h"

#include "engine/common/base/Text.h"
#include "engine/common/protocol/Heartbeat.h"
#include "engine/common/system/Stream.h"

#include <cstdlib>

namespace ks {
namespace {

using LinkKind = LinkState::Kind;

/// Seconds for a worker to end and its launcher to follow, once the link is closed.
constexpr double closingGrace = 3;
constexpr double tick = 0.25;

double silenceLimit()
{
    const char* chosen = std::getenv("KERNELSCOPE_LINK_TIMEOUT");
    const double seconds = parseDouble(chosen ? chosen : "").value_or(0);
    return seconds > 0 ? std::min(seconds, 86400.0) : 30;
}

} // namespace

RemoteLink::RemoteLink(std::string launcher, const LinkOptions& options,
                       std::function<void(const LinkState&)> tell)
    : m_launcher(std::move(launcher)),
      m_tell(std::move(tell)),
      m_login(m_launcher, options,
              {[this](LinkState state) { setState(std::move(state)); }, [this] { return takeAnswer(); }},
              m_closing.get_token())
{
    m_tell(m_state);
    m_thread = std::jthread([this] { live(); });
}

RemoteLink::~RemoteLink()
{
    m_closing.request_stop();
}

Message RemoteLink::exchange(Message request, const CallOptions& options, const EventHandler& onEvent)
{
    awaitState(&LinkState::isUp, options.stop);
    try {
        return m_client->exchange(std::move(request), options, onEvent);
    } catch (const Unanswered& unanswered) {
        if (unanswered.reason == Unanswered::Reason::Closed ||
            unanswered.reason == Unanswered::Reason::Garbled)
            awaitState(&LinkState::isDown, options.stop);
        throw Failure(unanswered.error());
    }
}

LinkState RemoteLink::state() const
{
    const std::scoped_lock lock(m_mutex);
    return m_state;
}

void RemoteLink::answer(std::string text)
{
    const std::scoped_lock lock(m_mutex);
    if (!m_state.asks())
        return;
    m_answer = std::move(text);
    // A wrong password brings the same question again, which must be a new state.
    m_tell(m_state = {LinkKind::Connecting});
}

void RemoteLink::close()
{
    setState({LinkKind::Idle});
    m_closing.request_stop();
}

void RemoteLink::live()
{
    double grace = 0;
    try {
        m_login.perform();
        m_processId = m_login.process()->id();
        m_client.emplace(m_login.process()->socket(), true);
        setState({LinkKind::Connected, {}, m_login.banner()});
        const std::string why = watch();
        grace = m_closing.stop_requested() ? closingGrace : 0;
        setState(grace > 0 ? LinkState()
                           : LinkState{LinkKind::Lost,
                                       concat("the link through '", m_launcher, "' was lost: ", why)});
    } catch (const std::exception&) {
        setState(m_closing.stop_requested()
                     ? LinkState()
                     : LinkState{m_login.metOtherVersion() ? LinkKind::Mismatch : LinkKind::Failed,
                                 currentError().message});
    }
    m_login.end(grace);
    m_processId = 0;
    m_ended = true;
}

/// Silence is counted in ticks, so that time during which this process was suspended does not count.
std::string RemoteLink::watch()
{
    const double limit = silenceLimit();
    std::atomic<int> silentTicks = 0;
    const std::jthread listener(
        [&](const std::stop_token& stop) { listen(limit / 10, stop, [&] { silentTicks = 0; }); });
    std::optional<std::string> trouble;
    while (!trouble && !m_closing.stop_requested()) {
        std::unique_lock lock(m_mutex);
        m_changed.wait_until(lock, m_closing.get_token(), timeIn(tick),
                             [&] { return m_trouble.has_value(); });
        trouble = m_trouble;
        lock.unlock();
        const double silence = tick * silentTicks++;
        if (!trouble && m_login.hasRelayEnded())
            trouble = "";
        else if (!trouble && silence > limit)
            trouble = concat("it has been silent for ", limit, " s");
        else if (!trouble)
            setState({silence > limit / 3 ? LinkKind::Silent : LinkKind::Connected, {}, m_login.banner()});
    }
    // This also frees whoever is stuck in a write.
    stream::endWriting(m_login.process()->socket());
    return trouble == "" ? "the launcher " + m_login.describeEnd() : trouble.value_or("");
}

void RemoteLink::listen(double interval, const std::stop_token& stop, const std::function<void()>& onBeat)
{
    std::string trouble = "the worker stopped its heartbeat";
    try {
        m_client->call(Heartbeat{interval}, {.stop = stop, .onPhase = [&](const Phase&) { onBeat(); }});
    } catch (const Unanswered& unanswered) {
        trouble = unanswered.reason == Unanswered::Reason::Closed ? "" : unanswered.error().message;
    } catch (const std::exception&) {
        trouble = currentError().message;
    }
    const std::scoped_lock lock(m_mutex);
    m_trouble = trouble;
    m_changed.notify_all();
}

void RemoteLink::setState(LinkState state)
{
    const std::scoped_lock lock(m_mutex);
    if (m_state.isDown() || m_state == state || (state.asks() && m_answer))
        return;
    m_tell(m_state = std::move(state));
    m_changed.notify_all();
}

std::optional<std::string> RemoteLink::takeAnswer()
{
    const std::scoped_lock lock(m_mutex);
    return std::exchange(m_answer, std::nullopt);
}

void RemoteLink::awaitState(bool (LinkState::*reached)() const, const std::stop_token& stop)
{
    std::unique_lock lock(m_mutex);
    if (!m_changed.wait(lock, stop, [&] { return (m_state.*reached)() || m_state.isDown(); }))
        fail(Cause::Cancelled, "stopped");
    if (m_state.isDown())
        fail(Cause::Driver,
             m_state.isBroken() ? m_state.text : concat("'", m_launcher, "' is not connected"));
}

} // namespace ks
