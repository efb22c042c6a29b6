#include "engine/client/machines/Login.h"

#include "engine/client/files/Installation.h"
#include "engine/client/machines/WorkerFile.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "engine/common/protocol/Greeting.h"

#include <span>

namespace ks {
namespace {

constexpr std::size_t maxNoise = 1 << 20, keptWords = 8 << 10;
/// Seconds before a slow login is reported: when the launcher has printed something, and when it has not.
constexpr double patienceWithWords = 3, patienceInSilence = 10;

std::string finalLines(std::string_view text, std::size_t count)
{
    std::vector<std::string> lines;
    for (const std::string& line : split(text, '\n')) {
        if (!trimmed(line).empty())
            lines.emplace_back(trimmed(line).substr(0, 300));
    }
    return join(std::span(lines).last(std::min(count, lines.size())), "\n");
}

std::string adviceOn(std::string_view said, bool canAsk)
{
    if (contains(said, "IDENTIFICATION HAS CHANGED"))
        return "\nThe host's key is not the one that you accepted; ask its administrator why.";
    if (contains(said, "Host key verification failed"))
        return "\nKernelscope accepts no host key for you: log in once from a terminal, and check the key.";
    if (!canAsk && contains(said, "Permission denied (") &&
        (contains(said, "password") || contains(said, "keyboard-interactive")))
        return "\nA password can be typed on a terminal or in the window; a script needs a key.";
    return {};
}

} // namespace

Login::Login(std::string launcher, const LinkOptions& options, Hooks hooks, std::stop_token stop)
    : m_launcher(std::move(launcher)), m_options(options), m_hooks(std::move(hooks)), m_stop(std::move(stop))
{
}

void Login::perform()
{
    m_bootstrap = bootstrapFor(m_launcher);
    launch(m_bootstrap.command);
    send(m_bootstrap.relay.empty() ? m_bootstrap.script : m_bootstrap.relay);
    if (!converse()) {
        // A forced command, or an image with no shell: the script did not run, and that link can no longer be
        // used.
        const std::string firstEnd = m_process->exitCode() > 125 ? describeEnd() : "";
        end(0);
        std::vector<std::string> command = splitWords(m_launcher);
        command.push_back(workerPath());
        m_bootstrap = {};
        launch(std::move(command));
        if (!converse())
            fail(Cause::Driver,
                 concat("the launcher '", m_launcher, "' ", firstEnd.empty() ? describeEnd() : firstEnd));
    }
    m_banner = (m_errors + m_process->takeErrors() + m_banner).substr(0, keptWords);
    m_errors.clear();
    m_askpass.reset();
    m_worker.reset();
}

bool Login::hasRelayEnded() const
{
    return !m_bootstrap.relay.empty() && m_process->waitForExit(0);
}

std::string Login::describeEnd()
{
    m_process->waitForExit(1);
    m_errors += m_process->takeErrors();
    const std::string said = finalLines(m_errors, contains(m_errors, "Host key verification") ? 2 : 3);
    return concat(m_process->describeExit(), said.empty() ? "" : ": ", said,
                  adviceOn(m_errors, m_options.relaysQuestions));
}

void Login::end(double grace)
{
    if (m_process) {
        stream::endWriting(m_process->socket());
        m_process->waitForExit(grace);
        m_reaper.reset(); // while the launcher lives, so that its children can be told by their parent too
        m_process->kill();
        m_process->waitForExit(1);
        stream::end(m_process->socket());
    }
    m_askpass.reset();
    m_worker.reset();
}

void Login::launch(std::vector<std::string> command)
{
    ProcessSpec spec{std::move(command), ProcessSpec::Link::Stdio};
    spec.ownGroup = spec.ownSession = m_options.relaysQuestions;
    if (m_options.relaysQuestions)
        spec.environment = m_askpass.emplace(workerPath()).environment();
    m_errors.clear();
    m_reaper.emplace(workerPath(), spec);
    m_process = std::make_unique<Process>(spec);
    m_reaper->follow(*m_process);
}

bool Login::converse()
{
    bool expectsWorker = m_bootstrap.script.empty();
    for (std::size_t noise = 0; noise < maxNoise;) {
        const std::string line = peekLine();
        if (line.empty()) {
            m_process->waitForExit(1);
            // 126 and 127 are the codes for a program that cannot be run.
            const int code = m_process->exitCode().value_or(0);
            if (!m_shellSpoke && (code == 126 || code == 127))
                return false;
            failWithEnd();
        }
        if (const std::size_t at = line.find(greetingMagic); at != std::string::npos) {
            checkVersion(std::string_view(line).substr(at + greetingMagic.size()));
            return expectsWorker;
        }
        stream::skip(m_process->socket(), line.size());
        noise += line.size();
        const std::size_t at = line.find(scriptMark);
        if (m_banner.size() < keptWords)
            m_banner += line.substr(0, at);
        if (at == std::string::npos)
            continue;
        m_shellSpoke = true;
        if (line.ends_with("\r\n"))
            obey({"terminal"});
        expectsWorker = obey(split(trimmed(std::string_view(line).substr(at + scriptMark.size())), ' '));
    }
    fail(Cause::Driver,
         concat("the launcher '", m_launcher, "' printed more than 1 MiB and started no worker"));
}

/// True once the script starts the worker.
bool Login::obey(const std::vector<std::string>& words)
{
    const std::string& verb = words.at(0);
    const std::string rest = join(std::span(words).subspan(1), " ").substr(0, 400);
    try {
        if (verb == "relay")
            send(m_bootstrap.script);
        else if (verb == "need" && words.size() == 3 && !m_worker)
            sendWorker(words[1], words[2]);
        else if (verb == "terminal")
            checkGreeting(concat(protocolBuild(), '\r'));
        else if (verb == "unfit" && m_worker)
            fail(Cause::Driver, whyUnfit(*m_worker, rest));
        else if (verb != "start")
            fail(Cause::Driver, rest);
    } catch (const Failure& failure) {
        fail(failure.error().cause == Cause::Cancelled ? Cause::Cancelled : Cause::Driver,
             concat("no worker starts through '", m_launcher, "': ", describe(failure.error())));
    }
    return verb == "start";
}

void Login::sendWorker(const std::string& system, const std::string& processor)
{
    m_worker = workerFor(system, processor);
    send(concat(m_worker->content.size(), ' ', m_worker->sha256, '\n'));
    send(m_worker->content);
}

void Login::checkVersion(std::string_view greeting)
{
    greeting = greeting.substr(0, greeting.find('\n'));
    try {
        checkGreeting(greeting);
    } catch (const Failure& failure) {
        m_otherVersion = !greeting.ends_with('\r');
        fail(Cause::Driver,
             concat("through '", m_launcher, "', ", failure.error().message,
                    m_otherVersion ? "; update it, or let the launcher run the command that it is given"
                                   : ""));
    }
}

void Login::failWithEnd()
{
    if (trimmed(m_errors += m_process->takeErrors()).empty())
        m_errors = m_banner;
    fail(Cause::Driver, concat("the launcher '", m_launcher, "' ", describeEnd()));
}

std::string Login::peekLine()
{
    constexpr std::size_t oneLook = 4096;
    for (bool open = true, hungUp = false; open;) {
        open = await(stream::Awaited::Data);
        std::string seen = stream::peek(m_process->socket(), oneLook);
        if (const std::size_t end = seen.find('\n'); end != std::string::npos)
            return seen.substr(0, end + 1);
        // A line that is too long to peek at is consumed up to where a marker could begin.
        if (seen.size() == oneLook)
            return seen.substr(0, std::max<std::size_t>(seen.rfind('\x01'), 1));
        if (seen.empty() || hungUp)
            return seen;
        hungUp = stream::await(m_process->socket(), stream::Awaited::End, 0.01);
    }
    return {};
}

/// A launcher that has stopped reading is found out by the next read.
void Login::send(std::string_view bytes)
{
    while (!bytes.empty() && await(stream::Awaited::Room))
        bytes.remove_prefix(stream::writeSome(m_process->socket(), asBytes(bytes)).value_or(bytes.size()));
}

bool Login::await(stream::Awaited awaited)
{
    for (;;) {
        if (m_stop.stop_requested())
            fail(Cause::Cancelled, "stopped");
        const LinkState state = currentState();
        if (m_options.connectLimit > 0 && m_sinceStart.seconds() > m_options.connectLimit)
            fail(Cause::Driver,
                 concat("the launcher '", m_launcher, "' started no worker within ", m_options.connectLimit,
                        " s", state.text.empty() ? "" : ": ", state.text));
        m_hooks.tell(state);
        if (hasRelayEnded())
            return false;
        if (stream::await(m_process->socket(), awaited, 0.04))
            return true;
    }
}

LinkState Login::currentState()
{
    using Kind = LinkState::Kind;
    m_errors += m_process->takeErrors();
    m_errors.erase(0, m_errors.size() - std::min(m_errors.size(), keptWords));
    if (const std::optional<std::string> answer = m_hooks.takeAnswer(); answer && m_askpass)
        m_askpass->answer(*answer);
    if (const std::optional<Question> question = m_askpass ? m_askpass->question() : std::nullopt) {
        m_sinceNews = {};
        return {question->kind == Question::Kind::Secret    ? Kind::AsksSecret
                : question->kind == Question::Kind::Consent ? Kind::AsksConsent
                                                            : Kind::Waiting,
                std::string(trimmed(question->text))};
    }
    if (m_worker)
        return {Kind::Sending, sizeText(m_worker->content.size())};
    const std::size_t queued = m_errors.rfind("queued and waiting for resources");
    if (queued != std::string::npos && m_errors.find("has been allocated", queued) == std::string::npos) {
        m_sinceNews = {};
        const std::string line = finalLines(m_errors.substr(0, m_errors.find('\n', queued)), 1);
        const std::size_t job = line.rfind("job ");
        return {Kind::Queued, line.substr(job == std::string::npos ? 0 : job)};
    }
    const std::string said = finalLines(m_errors, 1);
    if (m_sinceNews.seconds() > 1 && m_process->hasTerminalOpen())
        m_sinceNews = {}; // a note would be written across the question
    if (m_sinceNews.seconds() > (said.empty() ? patienceInSilence : patienceWithWords))
        return {Kind::Waiting, said};
    return {Kind::Connecting};
}

} // namespace ks
