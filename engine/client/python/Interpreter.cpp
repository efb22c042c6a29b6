#include "engine/client/python/Interpreter.h"

#include "engine/client/files/Files.h"
#include "engine/client/files/Installation.h"
#include "engine/common/base/Text.h"
#include "engine/common/system/Stream.h"

#include <cstdlib>
#include <filesystem>

namespace ks::python {
namespace {

constexpr double importLimit = 120; // seconds
constexpr std::size_t maxHeaderBytes = 1 << 20, maxPrintedLines = 20;

struct Shared {
    std::timed_mutex mutex;
    std::unique_ptr<Process> process;
    std::string program;
};

Shared& shared()
{
    static Shared one;
    return one;
}

std::unique_ptr<Process> start(const std::string& program, const Place& place)
{
    try {
        return std::make_unique<Process>(ProcessSpec{{program, resourceDir() + "/python/reference_host.py"},
                                                     ProcessSpec::Link::Descriptor});
    } catch (const Failure& failure) {
        fail(Cause::Usage,
             failure.error().message + "; install Python, or name its interpreter in KERNELSCOPE_PYTHON",
             place);
    }
}

/// Python's fault handler lists frames as `File "path", line 3 in f`, the innermost first.
int innermostLine(std::string_view dump, const std::string& path)
{
    const std::string mark = concat('/', std::filesystem::path(path).filename().string(), "\", line ");
    const std::size_t at = dump.find(mark);
    dump.remove_prefix(at == std::string_view::npos ? dump.size() : at + mark.size());
    return static_cast<int>(parseInteger(dump.substr(0, dump.find(' '))).value_or(0));
}

} // namespace

std::string interpreterPath()
{
    for (const auto& [variable, below] : {std::pair("KERNELSCOPE_PYTHON", ""),
                                          {"VIRTUAL_ENV", "/bin/python"},
                                          {"CONDA_PREFIX", "/bin/python"}}) {
        const char* value = std::getenv(variable);
        std::error_code absent;
        if (value && *value && (!*below || std::filesystem::exists(concat(value, below), absent)))
            return concat(value, below);
    }
    return "python3";
}

Interpreter::Interpreter(double timeout, std::stop_token stop, std::vector<Diagnostic>& notes)
    : m_turn(shared().mutex, std::defer_lock),
      m_process(shared().process),
      m_timeout(timeout),
      m_stop(std::move(stop)),
      m_notes(notes)
{
    while (!m_turn.try_lock_until(std::chrono::system_clock::now() + std::chrono::milliseconds(20))) {
        if (m_stop.stop_requested())
            fail(Cause::Cancelled, "stopped");
    }
}

Packet Interpreter::ask(Packet request, const std::string& what, const Place& place)
{
    if (m_stop.stop_requested())
        fail(Cause::Cancelled, "stopped");
    m_what = what;
    m_place = place;
    m_deadline = timeIn(m_timeout);
    if (const std::string program = interpreterPath();
        !m_process || m_process->waitForExit(0) || program != shared().program) {
        m_process = start(shared().program = program, place);
        m_deadline = timeIn(m_timeout + 5);
    }
    send(request);
    Packet reply = receive();
    for (; reply.header.contains("importing"); reply = receive())
        m_deadline = timeIn(reply.header["importing"] == true ? importLimit : m_timeout);
    notePrinted(m_process->takeErrors());
    if (reply.header.contains("error"))
        raise(reply.header);
    return reply;
}

void Interpreter::raise(const Json& reply)
{
    Place place = m_place;
    if (const int line = reply.at("line"); line > 0)
        place.line = line;
    for (const Json& frame : reply.at("frames")) {
        if (const Place at{frame.at("file"), frame.at("line")}; at != place)
            m_notes.push_back(
                {Severity::Note, at, "the traceback passes through " + frame.value("function", "")});
    }
    fail(Cause::Usage, (reply.contains("refusal") ? m_what + ' ' : "") + reply.value("error", ""), place);
}

void Interpreter::notePrinted(const std::string& errors)
{
    std::vector<std::string> lines = split(trimmed(m_process->takeOutput() + errors), '\n');
    if (lines.size() > maxPrintedLines) {
        const std::size_t more = lines.size() - maxPrintedLines;
        lines.resize(maxPrintedLines);
        lines.push_back(concat("… and ", counted(more, "more line")));
    }
    for (const std::string& line : lines) {
        if (!line.empty())
            m_notes.push_back({Severity::Note, {m_place.file}, "printed: " + line.substr(0, 1000)});
    }
}

void Interpreter::send(Packet& request)
{
    const auto write = [this](ByteSpan bytes) {
        while (!bytes.empty()) {
            await(true);
            const auto written = stream::writeSome(m_process->socket(), bytes);
            bytes = bytes.subspan(written.value_or(bytes.size())); // reading then finds that it has ended
        }
    };
    Json& sizes = request.header["sizes"] = Json::array();
    for (const auto& file : request.files)
        sizes.push_back(file->size());
    write(asBytes(jsonText(request.header, -1) + '\n'));
    for (const auto& file : request.files)
        write(*file);
}

Packet Interpreter::receive()
{
    std::string line;
    while (!line.ends_with('\n')) {
        await(false);
        const std::string seen = stream::peek(m_process->socket(), 4096);
        Bytes part(std::max<std::size_t>(std::min(seen.find('\n'), seen.size() - 1) + 1, 1));
        receive(part);
        if ((line += asText(part)).size() > maxHeaderBytes)
            abandon(Cause::Usage, m_what + " wrote to the interpreter's link");
    }
    Packet reply{Json::parse(line, nullptr, false)};
    if (!reply.header.contains("sizes"))
        abandon(Cause::Usage, m_what + " wrote to the interpreter's link");
    for (const std::uint64_t size : reply.header["sizes"]) {
        if (size > maxDataBytes)
            abandon(Cause::Usage, m_what + " gives an array of more than 8 GiB");
        const auto file = std::make_shared<Bytes>(size);
        m_deadline = std::max(m_deadline, timeIn(m_timeout));
        receive(*file);
        reply.files.push_back(file);
    }
    return reply;
}

void Interpreter::receive(std::span<std::byte> bytes)
{
    while (!bytes.empty()) {
        await(false);
        const std::size_t got = stream::readSome(m_process->socket(), bytes);
        if (got == 0) {
            m_process->waitForExit(1);
            abandon(Cause::Usage, concat("the interpreter ", shared().program, ' ', m_process->describeExit(),
                                         " in ", m_what));
        }
        bytes = bytes.subspan(got);
    }
}

void Interpreter::await(bool toWrite)
{
    // A stopped script gets a moment to finish, which saves starting the interpreter again.
    constexpr double grace = 0.3;
    while (
        !stream::await(m_process->socket(), toWrite ? stream::Awaited::Room : stream::Awaited::Data, 0.02)) {
        if (m_stop.stop_requested())
            m_deadline = std::min(m_deadline, timeIn(grace));
        if (Clock::now() < m_deadline)
            continue;
        if (m_stop.stop_requested())
            abandon(Cause::Cancelled, "stopped");
        abandon(Cause::Timeout, concat(m_what, " did not end within the time limit of ", m_timeout, " s"));
    }
}

void Interpreter::abandon(Cause cause, std::string message)
{
    m_process->terminate();
    m_process->waitForExit(0.2);
    const std::string errors = m_process->takeErrors();
    Place place = m_place;
    const int line = innermostLine(errors, place.file);
    place.line = line > 0 ? line : place.line;
    notePrinted(line > 0 || cause != Cause::Usage ? "" : errors);
    m_process.reset();
    fail(cause, std::move(message), place);
}

} // namespace ks::python
