// slow_link MILLISECONDS LOG COMMAND…: a launcher that runs the command with that round-trip delay.
// LOG gets a line for each read: "> BYTES" towards the command, "< BYTES" from it.
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <cstdio>
#include <deque>
#include <mutex>
#include <string>
#include <thread>

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace {

using Clock = std::chrono::steady_clock;

/// Bytes are in flight side by side, as on a wire: the delay does not limit the rate.
void carry(int from, int to, std::chrono::microseconds delay, int log, char direction)
{
    std::mutex mutex;
    std::condition_variable arrived;
    std::deque<std::pair<Clock::time_point, std::string>> inFlight;
    const std::jthread reader([&] {
        std::string buffer(1 << 18, '\0');
        for (ssize_t size = 1; size > 0;) {
            size = std::max<ssize_t>(read(from, buffer.data(), buffer.size()), 0);
            dprintf(log, "%c %zd\n", direction, size);
            const std::scoped_lock lock(mutex);
            inFlight.emplace_back(Clock::now() + delay, buffer.substr(0, static_cast<std::size_t>(size)));
            arrived.notify_one();
        }
    });
    for (;;) {
        std::unique_lock lock(mutex);
        arrived.wait(lock, [&] { return !inFlight.empty(); });
        const auto [due, bytes] = std::move(inFlight.front());
        inFlight.pop_front();
        lock.unlock();
        std::this_thread::sleep_until(due);
        if (bytes.empty() || write(to, bytes.data(), bytes.size()) < 0)
            break;
    }
    shutdown(to, SHUT_WR);
}

} // namespace

int main(int argc, char** argv)
{
    int ends[2];
    if (argc < 4 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return 2;
    const pid_t child = fork();
    if (child == 0) {
        dup2(ends[1], STDIN_FILENO);
        dup2(ends[1], STDOUT_FILENO);
        execvp(argv[3], argv + 3);
        _exit(127);
    }
    close(ends[1]);
    std::signal(SIGPIPE, SIG_IGN);
    const std::chrono::microseconds delay(500 * std::stol(argv[1]));
    const int log = open(argv[2], O_WRONLY | O_CREAT | O_APPEND, 0600);
    std::thread(carry, STDIN_FILENO, ends[0], delay, log, '>').detach();
    carry(ends[0], STDOUT_FILENO, delay, log, '<');
    int status = 0;
    waitpid(child, &status, 0);
    _exit(WIFEXITED(status) ? WEXITSTATUS(status) : 255);
}
