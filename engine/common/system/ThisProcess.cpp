#include "engine/common/system/ThisProcess.h"

#include <algorithm>
#include <csignal>

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

namespace ks {
namespace {

void raiseLimit(int resource, rlim_t wanted)
{
    rlimit limit{};
    getrlimit(resource, &limit);
    limit.rlim_cur = std::max(limit.rlim_cur, std::min(wanted, limit.rlim_max));
    setrlimit(resource, &limit);
}

} // namespace

void raiseStackLimit(std::uint64_t bytes)
{
    raiseLimit(RLIMIT_STACK, bytes);
}

void raiseDescriptorLimit(std::uint64_t count)
{
    raiseLimit(RLIMIT_NOFILE, count);
}

void forgoCoreDumps()
{
    const rlimit none{};
    setrlimit(RLIMIT_CORE, &none);
}

void tellStackOverflowsApart()
{
    // With no room on the stack, the handler cannot even start. A large frame may also jump past the stack's
    // end.
    const auto handler = [](int) {
        pthread_attr_t attributes;
        void* bottom = nullptr;
        std::size_t size = 0;
        pthread_getattr_np(pthread_self(), &attributes);
        pthread_attr_getstack(&attributes, &bottom, &size);
        if (reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) -
                reinterpret_cast<std::uintptr_t>(bottom) <
            size)
            _exit(wildAccessCode);
        std::signal(SIGSEGV, SIG_DFL);
        std::raise(SIGSEGV);
    };
    std::signal(SIGSEGV, handler);
}

std::uint32_t randomSeed()
{
    std::uint32_t seed = 0;
    return getentropy(&seed, sizeof seed) == 0 ? seed : static_cast<std::uint32_t>(getpid());
}

void ignoreBrokenPipes()
{
    std::signal(SIGPIPE, SIG_IGN);
}

void endAfter(unsigned seconds)
{
    alarm(seconds);
}

Descriptor takeStandardOutput()
{
    Descriptor output(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 10));
    dup2(STDERR_FILENO, STDOUT_FILENO);
    return output;
}

void keepFromChildren(int descriptor)
{
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);
}

bool isTerminal(std::FILE* stream)
{
    return isatty(fileno(stream)) != 0;
}

bool mayUseAllCores()
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 &&
           CPU_COUNT(&allowed) == sysconf(_SC_NPROCESSORS_ONLN);
}

std::string ownProcessor()
{
    utsname names{};
    uname(&names);
    return names.machine;
}

} // namespace ks
