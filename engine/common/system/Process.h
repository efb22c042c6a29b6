// A program that we started, with a socket to it and a bounded record of what it prints.
#pragma once

#include "engine/common/system/Descriptor.h"

#include <array>
#include <map>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

namespace ks {

struct ProcessSpec {
    enum class Link {
        None,
        Stdio,      ///< The socket is its standard input and output: all that a launcher passes on.
        Descriptor, ///< The socket is descriptor 3, which leaves standard output to kernels.
    };

    std::vector<std::string> command;
    Link link = Link::None;
    std::map<std::string, std::optional<std::string>> environment; ///< Changes to ours; no value unsets.
    /// A group of its own keeps the terminal's Ctrl+C from it, and lets a kill reach what it started.
    /// A launcher that may ask for a password must stay in ours.
    bool ownGroup = true;
    std::size_t outputLimit = 1 << 20;
    bool ownSession = false; ///< With `ownGroup`: it has no terminal to ask on, or to be stopped by.
    /// Our descriptors that become its standard input, output and error, in place of a record of them.
    std::vector<int> streams;
    std::string folder; ///< Its current folder; empty for ours.
};

class Process {
public:
    static constexpr int linkDescriptor = 3;

    /// Fails with Cause::Driver if the program cannot be started.
    explicit Process(const ProcessSpec& spec);
    /// Kills it, and does not wait.
    ~Process();

    int id() const { return m_id; }
    int socket() const { return m_socket.number(); }

    void kill();
    /// Asks it to end, so that a launcher can give back what it holds.
    void terminate();
    /// Lets it end by itself, unwatched.
    void release();
    /// False if it still runs after that long.
    bool waitForExit(double seconds, const std::stop_token& stop = {});
    std::optional<int> exitCode() const; ///< Empty unless it has exited by itself.
    int signal() const;                  ///< That ended it, or 0.
    bool hadSegmentationFault() const;
    std::string describeExit() const; ///< "crashed with a segmentation fault", "exited with code 3"
    bool hasTerminalOpen() const;     ///< ssh keeps it open while it prompts there.

    /// Standard output since the last call, up to the limit, with a last line that says what was cut.
    std::string takeOutput();
    /// The last 64 KiB of standard error since the last call.
    std::string takeErrors();

private:
    void watch();
    /// Reads once from the stream; false if there was nothing.
    bool drain(std::size_t stream);
    void drainAll(std::size_t stream);

    int m_id = 0;
    bool m_ownGroup, m_released = false;
    std::size_t m_outputLimit, m_dropped = 0;
    Descriptor m_socket, m_wake;
    mutable std::mutex m_mutex;
    std::optional<int> m_status;
    std::array<Descriptor, 2> m_streams;
    std::array<bool, 2> m_ended{};
    std::array<std::string, 2> m_texts;
    std::jthread m_watcher;
};

struct ProgramOutcome {
    int exitCode = -1; ///< -1 if it crashed, was stopped or ran out of time.
    std::string output, errors;
};

/// Runs a tool to its end, keeping up to 256 MiB of what it prints.
ProgramOutcome runProgram(const std::vector<std::string>& command, double limit,
                          const std::stop_token& stop = {});

} // namespace ks
