// What timing transfers and launches needs of a driver, for one device.
#pragma once

#include "engine/common/protocol/Server.h"
#include "engine/common/protocol/TransferRequests.h"

#include <memory>

namespace ks {

/// Ordinary memory, as an allocator for large arrays gives it: in huge pages where they are had.
class PageableMemory {
public:
    explicit PageableMemory(std::uint64_t bytes);
    std::span<std::byte> bytes() const { return {m_size ? m_memory.get() + skew : nullptr, m_size}; }

private:
    /// Some CPUs copy several times slower between buffers that start at nearly the same place in a page.
    static constexpr std::uint64_t skew = 2048;

    std::uint64_t m_size;
    std::unique_ptr<std::byte, void (*)(void*)> m_memory;
};

/// A buffer at each end of a route. Each call returns when its copy has ended.
class Route {
public:
    virtual ~Route() = default;
    /// The contents of the near end.
    virtual std::span<std::byte> contents() = 0;
    /// Takes changes to contents() to the near end, if that is not the host's memory itself.
    virtual void commit() {}
    virtual void send(std::uint64_t bytes) = 0;
    virtual void fetch(std::uint64_t bytes) = 0;
};

class Transfer {
public:
    struct LaunchSample {
        double start = 0, roundTrip = 0;
    };

    virtual ~Transfer() = default;
    /// The bus must outlive it.
    virtual std::unique_ptr<Route> open(const TimeTransfers& request) = 0;
    /// Launches a kernel that only stores its sequence number, and waits for it. `start` is NaN if the timer
    /// failed.
    virtual LaunchSample launch(std::uint32_t ticket) = 0;
    virtual std::uint32_t lastTicket() = 0;
    virtual std::string launchMethod() const = 0;
};

/// Answers the requests of BusRequests.h.
void serveTransfers(Server& server, std::function<std::unique_ptr<Transfer>(const DeviceAddress&)> open);

} // namespace ks
