// Runs a launcher until a worker answers through it.
#pragma once

#include "engine/client/machines/Bootstrap.h"
#include "engine/client/machines/LinkState.h"
#include "engine/common/base/Clock.h"
#include "engine/common/base/Error.h"
#include "engine/common/system/Askpass.h"
#include "engine/common/system/Process.h"
#include "engine/common/system/Reaper.h"
#include "engine/common/system/Stream.h"

#include <functional>

namespace ks {

struct WorkerFile;

class Login {
public:
    struct Hooks {
        std::function<void(LinkState)> tell;
        std::function<std::optional<std::string>()> takeAnswer;
    };

    Login(std::string launcher, const LinkOptions& options, Hooks hooks, std::stop_token stop);

    /// Blocks until the worker's greeting is next on the socket. Fails with Cause::Driver or
    /// Cause::Cancelled.
    void perform();
    /// Null if the launcher could not be started.
    Process* process() const { return m_process.get(); }
    /// Its relay keeps the socket open, so the end of srun shows only here.
    bool hasRelayEnded() const;
    bool metOtherVersion() const { return m_otherVersion; }
    const std::string& banner() const { return m_banner; }
    /// "exited with code 255", and the launcher's last words.
    std::string describeEnd();
    /// Gives the launcher `grace` seconds to end by itself, then asks it to, then kills it.
    void end(double grace);

private:
    void launch(std::vector<std::string> command);
    /// False if a worker may be there that no script can start.
    bool converse();
    bool obey(const std::vector<std::string>& words);
    void sendWorker(const std::string& system, const std::string& processor);
    void checkVersion(std::string_view greeting);
    [[noreturn]] void failWithEnd();

    /// What can be read up to a line's end, without taking it; empty at the end of the stream.
    std::string peekLine();
    void send(std::string_view bytes);
    /// Waits for the socket, and meanwhile handles prompts, the launcher's output and a stop.
    bool await(stream::Awaited awaited);
    LinkState currentState();

    std::string m_launcher;
    LinkOptions m_options;
    Hooks m_hooks;
    std::stop_token m_stop;
    Bootstrap m_bootstrap;
    std::optional<Askpass> m_askpass;
    std::optional<Reaper> m_reaper;
    std::unique_ptr<Process> m_process;
    std::shared_ptr<const WorkerFile> m_worker;
    std::string m_banner, m_errors;
    Stopwatch m_sinceStart, m_sinceNews;
    bool m_shellSpoke = false, m_otherVersion = false;
};

} // namespace ks
