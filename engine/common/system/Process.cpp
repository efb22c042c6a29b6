#include "engine/common/system/Process.h"

#include "engine/common/base/Clock.h"
#include "engine/common/base/Error.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"

#include <cerrno>
#include <csignal>
#include <system_error>

#include <fcntl.h>
#include <filesystem>
#include <poll.h>
#include <spawn.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace ks {
namespace {

constexpr std::size_t keptErrors = 64 << 10;

void check(int error, const std::string& program)
{
    if (error != 0)
        fail(Cause::Driver, concat("cannot start '", program, "': ", std::generic_category().message(error)));
}

std::vector<std::string> environmentFor(const ProcessSpec& spec)
{
    std::vector<std::string> entries;
    for (char** entry = environ; *entry; ++entry) {
        const std::string_view text = *entry;
        if (!spec.environment.contains(std::string(text.substr(0, text.find('=')))))
            entries.emplace_back(text);
    }
    for (const auto& [name, value] : spec.environment) {
        if (value)
            entries.push_back(concat(name, '=', *value));
    }
    return entries;
}

std::vector<char*> pointersTo(std::vector<std::string>& texts)
{
    std::vector<char*> pointers;
    for (std::string& text : texts)
        pointers.push_back(text.data());
    pointers.push_back(nullptr);
    return pointers;
}

/// `descriptors[k]` becomes the child's descriptor k; -1 stands for /dev/null.
int spawn(const ProcessSpec& spec, const std::vector<int>& descriptors)
{
    std::vector<Descriptor>
        high; // copies above the targets, so that one dup2 cannot close the source of the next
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int target = 0; const int descriptor : descriptors) {
        if (descriptor < 0)
            posix_spawn_file_actions_addopen(&actions, target++, "/dev/null", O_RDWR, 0);
        else
            posix_spawn_file_actions_adddup2(
                &actions, high.emplace_back(fcntl(descriptor, F_DUPFD_CLOEXEC, 10)).number(), target++);
    }
    if (!spec.folder.empty()) {
#if __GLIBC_PREREQ(2, 29) // the portable worker has an older one
        posix_spawn_file_actions_addchdir_np(&actions, spec.folder.c_str());
#else
        posix_spawn_file_actions_destroy(&actions);
        fail(Cause::Usage, "starting a program in another folder needs a build with glibc 2.29 or later");
#endif
    }
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigaddset(&signals, SIGPIPE);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    const int group = spec.ownSession ? POSIX_SPAWN_SETSID : POSIX_SPAWN_SETPGROUP;
    posix_spawnattr_setflags(&attributes, static_cast<short>(POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                                             (spec.ownGroup ? group : 0)));
    std::vector<std::string> command = spec.command, environment = environmentFor(spec);
    pid_t id = 0;
    const int error = posix_spawnp(&id, command.at(0).c_str(), &actions, &attributes,
                                   pointersTo(command).data(), pointersTo(environment).data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    check(error, command[0]);
    return id;
}

} // namespace

Process::Process(const ProcessSpec& spec)
    : m_ownGroup(spec.ownGroup), m_outputLimit(spec.outputLimit), m_wake(eventfd(0, EFD_CLOEXEC))
{
    std::array<int, 2> ends{};
    check(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) ? errno : 0, spec.command.at(0));
    m_socket = Descriptor(ends[0]);
    const Descriptor link(ends[1]);
    std::array<Descriptor, 2> writeEnds;
    for (std::size_t stream = 0; stream < 2; ++stream) {
        check(pipe2(ends.data(), O_CLOEXEC) ? errno : 0, spec.command[0]);
        fcntl(ends[0], F_SETFL, O_NONBLOCK);
        m_streams[stream] = Descriptor(ends[0]);
        writeEnds[stream] = Descriptor(ends[1]);
    }
    std::vector<int> descriptors = {-1, writeEnds[0].number(), writeEnds[1].number()};
    if (!spec.streams.empty())
        descriptors = spec.streams;
    if (spec.link == ProcessSpec::Link::Stdio)
        descriptors[0] = descriptors[1] = link.number();
    else if (spec.link == ProcessSpec::Link::Descriptor)
        descriptors.push_back(link.number());
    m_id = spawn(spec, descriptors);
    m_watcher = std::jthread([this] { watch(); });
}

Process::~Process()
{
    eventfd_write(m_wake.number(), 1);
    m_watcher.join();
    if (!m_released)
        kill();
    // A process in a wedged driver may never end, so another thread waits for it.
    if (!waitForExit(0))
        std::thread([id = m_id] { waitpid(id, nullptr, 0); }).detach();
}

void Process::kill()
{
    const std::scoped_lock lock(m_mutex);
    if (!m_status)
        ::kill(m_ownGroup ? -m_id : m_id, SIGKILL);
}

void Process::terminate()
{
    const std::scoped_lock lock(m_mutex);
    if (!m_status)
        ::kill(m_ownGroup ? -m_id : m_id, SIGTERM);
}

void Process::release()
{
    m_released = true;
}

bool Process::waitForExit(double seconds, const std::stop_token& stop)
{
    const Clock::time_point deadline = timeIn(seconds);
    for (auto pause = std::chrono::microseconds(100);;
         pause = std::min(pause * 2, std::chrono::microseconds(4000))) {
        {
            const std::scoped_lock lock(m_mutex);
            if (int status = 0; !m_status && waitpid(m_id, &status, WNOHANG) != 0)
                m_status = status;
            if (m_status)
                return true;
        }
        if (Clock::now() >= deadline || stop.stop_requested())
            return false;
        std::this_thread::sleep_for(pause);
    }
}

std::optional<int> Process::exitCode() const
{
    const std::scoped_lock lock(m_mutex);
    return m_status && WIFEXITED(*m_status) ? std::optional(WEXITSTATUS(*m_status)) : std::nullopt;
}

int Process::signal() const
{
    const std::scoped_lock lock(m_mutex);
    return m_status && WIFSIGNALED(*m_status) ? WTERMSIG(*m_status) : 0;
}

bool Process::hadSegmentationFault() const
{
    return signal() == SIGSEGV;
}

std::string Process::describeExit() const
{
    if (const auto code = exitCode())
        return concat("exited with code ", *code);
    switch (const int number = signal()) {
    case 0: return "closed its link";
    case SIGSEGV: return "crashed with a segmentation fault";
    case SIGBUS: return "crashed with a bus error";
    case SIGILL:
    case SIGTRAP: return "crashed on an illegal instruction";
    case SIGFPE: return "crashed on an arithmetic fault";
    case SIGABRT: return "aborted";
    case SIGKILL: return "was killed from outside, perhaps because host memory ran out";
    default: return concat("was ended by signal ", number);
    }
}

bool Process::hasTerminalOpen() const
{
    std::error_code gone;
    for (std::filesystem::directory_iterator file(concat("/proc/", m_id, "/fd"), gone), end; file != end;
         file.increment(gone)) {
        if (std::filesystem::read_symlink(*file, gone) == "/dev/tty")
            return true;
    }
    return false;
}

std::string Process::takeOutput()
{
    const std::scoped_lock lock(m_mutex);
    drainAll(0);
    std::string text = std::exchange(m_texts[0], {});
    if (const std::size_t dropped = std::exchange(m_dropped, 0))
        text += concat("\n[", sizeText(dropped), " more were cut]\n");
    return text;
}

std::string Process::takeErrors()
{
    const std::scoped_lock lock(m_mutex);
    drainAll(1);
    return std::exchange(m_texts[1], {});
}

void Process::watch()
{
    std::array<pollfd, 3> waits = {
        {{m_streams[0].number(), POLLIN}, {m_streams[1].number(), POLLIN}, {m_wake.number(), POLLIN}}};
    while (!waits[2].revents) {
        if (poll(waits.data(), waits.size(), -1) < 0)
            continue;
        const std::scoped_lock lock(m_mutex);
        for (std::size_t stream = 0; stream < 2; ++stream) {
            if (waits[stream].revents)
                drain(stream);
            if (m_ended[stream])
                waits[stream].fd = -1;
        }
    }
}

bool Process::drain(std::size_t stream)
{
    std::array<char, 64 << 10> buffer;
    const ssize_t got = read(m_streams[stream].number(), buffer.data(), buffer.size());
    m_ended[stream] = got == 0;
    if (got <= 0)
        return false;
    const auto size = static_cast<std::size_t>(got);
    std::string& text = m_texts[stream];
    const std::size_t kept = stream == 0 ? std::min(size, m_outputLimit - text.size()) : size;
    text.append(buffer.data(), kept);
    m_dropped += size - kept;
    if (stream == 1 && text.size() > keptErrors)
        text.erase(0, text.size() - keptErrors);
    return true;
}

void Process::drainAll(std::size_t stream)
{
    // A few reads empty a pipe; the bound is for a writer that never pauses.
    for (int reads = 0; reads < 32 && drain(stream); ++reads) {
    }
}

ProgramOutcome runProgram(const std::vector<std::string>& command, double limit, const std::stop_token& stop)
{
    Process process({.command = command, .outputLimit = 256 << 20});
    process.waitForExit(limit, stop);
    return {process.exitCode().value_or(-1), process.takeOutput(), process.takeErrors()};
}

} // namespace ks
