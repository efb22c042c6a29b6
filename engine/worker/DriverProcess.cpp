#include "engine/worker/DriverProcess.h"

#include "engine/common/base/Text.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/protocol/ArrayRequests.h"
#include "engine/common/system/Paths.h"
#include "engine/common/system/ThisProcess.h"

namespace ks {
namespace {

std::string lastLines(std::string_view text)
{
    std::vector<std::string> lines =
        split(trimmed(text.substr(text.size() - std::min<std::size_t>(text.size(), 600))), '\n');
    if (lines.size() > 3)
        lines.erase(lines.begin(), lines.end() - 3);
    return join(lines, "\n");
}

} // namespace

std::unique_lock<std::timed_mutex> takeTurn(std::timed_mutex& mutex, const std::stop_token& stop)
{
    std::unique_lock lock(mutex, std::defer_lock);
    // The system clock, because ThreadSanitizer does not see a wait on the steady one.
    while (!stop.stop_requested()) {
        if (lock.try_lock_until(std::chrono::system_clock::now() + std::chrono::milliseconds(20)))
            return lock;
    }
    fail(Cause::Cancelled, "stopped");
}

bool currentErrorIsHang()
{
    try {
        throw;
    } catch (const Unanswered& unanswered) {
        return unanswered.reason == Unanswered::Reason::TimedOut;
    } catch (const std::exception&) {
        return false;
    }
}

DriverProcess::DriverProcess(DriverId driver, Wrapping wrapping)
    : m_driver(std::move(driver)), m_wrapping(std::move(wrapping))
{
}

DriverProcess::~DriverProcess()
{
    // An idle child releases its contexts and exits when its link closes; nobody need wait for that.
    if (m_process)
        m_process->release();
}

Message DriverProcess::exchange(Message request, const CallOptions& options, const EventHandler& onEvent)
{
    const auto turn = takeTurn(m_turn, options.stop);
    if (m_client && !m_client->isOpen())
        end(0);
    if (!m_client)
        start();
    try {
        // A view may read an array between a kernel's call and the fetching of what it printed.
        const bool prints = request.name != ReadArray::name;
        Message reply = m_client->exchange(std::move(request), options, onEvent);
        if (prints)
            collectOutput();
        return reply;
    } catch (const Unanswered& unanswered) {
        const Error error = explain(unanswered);
        end(0);
        throw Unanswered(unanswered.reason, unanswered.phase, error);
    } catch (const Failure& failure) {
        collectOutput();
        // A fault poisons a CUDA context for good, and may have overwritten anything in a CPU driver.
        if (failure.error().cause == Cause::Fault)
            end(m_wrapping.prefix.empty() ? 0 : 5); // a checker has its log to finish
        throw;
    }
}

void DriverProcess::replace(double grace)
{
    const auto turn = takeTurn(m_turn, {});
    end(grace);
}

std::string DriverProcess::output() const
{
    const std::scoped_lock lock(m_textMutex);
    return m_output;
}

std::string DriverProcess::errors() const
{
    const std::scoped_lock lock(m_textMutex);
    return m_errors;
}

void DriverProcess::start()
{
    // On a busy machine, a large process takes seconds to end.
    if (m_dying && !m_dying->waitForExit(15))
        fail(Cause::Driver,
             concat("the device is stuck: process ", m_dying->id(),
                    " was killed but the driver does not let it end; a reset or a reboot frees it"));
    m_dying.reset();

    ProcessSpec spec{m_wrapping.prefix, ProcessSpec::Link::Descriptor, m_wrapping.environment};
    spec.command.insert(spec.command.end(), {ownExecutable(), "--driver", std::string(nameOf(m_driver))});
    if (!m_driver.library.empty()) {
        // Debian's loader reads the first, Khronos's the second; together they isolate one driver under
        // either.
        spec.environment["OCL_ICD_VENDORS"] = m_driver.library;
        spec.environment["OCL_ICD_FILENAMES"] = m_driver.library;
    }
    m_process = std::make_unique<Process>(spec);
    m_client = std::make_unique<Client>(m_process->socket());
}

void DriverProcess::end(double grace)
{
    if (!m_process)
        return;
    m_client.reset();
    m_process->waitForExit(grace);
    m_process->kill();
    m_dying = std::move(m_process);
    ++m_generation;
}

void DriverProcess::collectOutput()
{
    const std::scoped_lock lock(m_textMutex);
    m_output = m_process->takeOutput();
    m_errors = m_process->takeErrors();
}

Error DriverProcess::explain(const Unanswered& unanswered)
{
    using Reason = Unanswered::Reason;
    const Phase& phase = unanswered.phase;
    if (unanswered.reason == Reason::Closed)
        m_process->waitForExit(2);
    collectOutput();
    if (unanswered.reason == Reason::Stopped)
        return unanswered.error();

    const std::string during = phase.name.empty() ? "" : " while " + phase.name;
    if (unanswered.reason == Reason::TimedOut && phase.blame == Cause::Fault)
        return {Cause::Timeout, concat("the time limit of ", phase.limit, " s passed", during,
                                       ": the kernel may never end, or it needs a longer timeout")};
    const std::string subject = phase.blame == Cause::Build ? "the compiler" : "the driver";
    if (unanswered.reason == Reason::TimedOut)
        return {phase.blame, concat(subject, " hung", during, ": no answer in ", phase.limit, " s")};

    const bool isWild = m_process->exitCode() == wildAccessCode;
    const std::string event = isWild                                ? "crashed with a segmentation fault"
                              : unanswered.reason == Reason::Closed ? m_process->describeExit()
                                                                    : "garbled its link";
    const std::string said = lastLines(errors());
    const std::string detail = said.empty() ? "" : ": " + said;
    if (phase.blame == Cause::Fault && unanswered.reason == Reason::Closed &&
        m_process->hadSegmentationFault())
        return {
            Cause::Fault,
            concat("the kernel ", event, during,
                   ": most likely it overflowed the stack, which on a CPU holds the private arrays of a "
                   "whole work-group; use smaller arrays or groups, or raise the limit with 'ulimit -s'")};
    if (phase.blame == Cause::Fault && isWild)
        return {Cause::Fault, concat("the kernel ", event, during,
                                     ": it used a null or wild pointer, or an index far out of bounds")};
    return {phase.blame, concat(phase.blame == Cause::Fault ? "the kernel's process" : subject, ' ', event,
                                during, detail)};
}

} // namespace ks
