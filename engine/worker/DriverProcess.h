// An expendable child process that holds one driver.
#pragma once

#include "engine/common/device/DeviceAddress.h"
#include "engine/common/protocol/Client.h"
#include "engine/common/system/Process.h"

#include <atomic>

namespace ks {

/// Starts with the first call, and again after it has died. Calls take turns. A call that passes its limit,
/// or its grace after a stop, kills the child; the failure says what the child did, and in which phase.
class DriverProcess : public Endpoint {
public:
    /// How to start the child under a checker.
    struct Wrapping {
        std::vector<std::string> prefix;
        std::map<std::string, std::optional<std::string>> environment;
    };

    explicit DriverProcess(DriverId driver, Wrapping wrapping = {});
    ~DriverProcess() override;

    Message exchange(Message request, const CallOptions& options, const EventHandler& onEvent) override;

    /// Ends the child, so that the next call gets a fresh one. It gets `grace` seconds to exit by itself.
    void replace(double grace = 0);
    /// Differs for each child: what an earlier one held is gone.
    std::uint64_t generation() const { return m_generation; }
    /// While the result is held, isHurried() tells work that can wait to do so.
    std::shared_ptr<void> hurry()
    {
        m_hurried = true;
        return {this, [this](void*) { m_hurried = false; }};
    }
    bool isHurried() const { return m_hurried; }
    /// What the child printed during the last call, on standard output and on standard error.
    std::string output() const;
    std::string errors() const;

private:
    void start();
    void end(double grace);
    void collectOutput();
    Error explain(const Unanswered& unanswered);

    DriverId m_driver;
    Wrapping m_wrapping;
    std::timed_mutex m_turn;
    std::unique_ptr<Process> m_process, m_dying;
    std::unique_ptr<Client> m_client;
    std::atomic<std::uint64_t> m_generation = 0;
    std::atomic<bool> m_hurried = false;
    mutable std::mutex m_textMutex;
    std::string m_output, m_errors;
};

/// Whether the exception being handled says that a driver passed its time limit.
bool currentErrorIsHang();

/// Waits for the mutex, but fails with Cause::Cancelled after a stop.
std::unique_lock<std::timed_mutex> takeTurn(std::timed_mutex& mutex, const std::stop_token& stop);

} // namespace ks
