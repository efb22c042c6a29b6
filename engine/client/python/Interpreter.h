// The warm Python process that runs experiments' scripts; resources/python has its other side.
#pragma once

#include "engine/common/base/Bytes.h"
#include "engine/common/base/Clock.h"
#include "engine/common/base/Json.h"
#include "engine/common/source/Kernel.h"
#include "engine/common/system/Process.h"

#include <memory>

namespace ks::python {

/// KERNELSCOPE_PYTHON, else the active environment's, else python3.
std::string interpreterPath();

/// A request or a reply.
struct Packet {
    Json header;
    std::vector<std::shared_ptr<const Bytes>> files; ///< Each is a .npy file.
};

/// Holds the one interpreter of this process, which starts when it is first needed.
class Interpreter {
public:
    /// Waits while another thread holds it. What the script prints, and the frames of a traceback, are added
    /// to `notes`.
    Interpreter(double timeout, std::stop_token stop, std::vector<Diagnostic>& notes);

    /// Fails at the script's line if it raises, crashes or hangs. `what` is "inputs()" or "the script".
    Packet ask(Packet request, const std::string& what, const Place& place);

private:
    void send(Packet& request);
    Packet receive();
    void receive(std::span<std::byte> bytes);
    void await(bool toWrite);
    /// Ends the interpreter, and fails at the line where it stood.
    [[noreturn]] void abandon(Cause cause, std::string message);
    void notePrinted(const std::string& errors);
    [[noreturn]] void raise(const Json& reply);

    std::unique_lock<std::timed_mutex> m_turn;
    std::unique_ptr<Process>& m_process;
    double m_timeout;
    std::stop_token m_stop;
    std::vector<Diagnostic>& m_notes;
    Clock::time_point m_deadline;
    std::string m_what;
    Place m_place;
};

} // namespace ks::python
