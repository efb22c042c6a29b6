// The worker's driver processes, which stay warm between requests.
#pragma once

#include "engine/common/device/BackendFacts.h"
#include "engine/worker/DriverProcess.h"

namespace ks {

class DriverPool {
public:
    /// Each role has a process of its own, so that a query does not wait for a kernel.
    std::shared_ptr<DriverProcess> process(const DriverId& driver, const std::string& role = {});
    /// Lets those of that role end; a call under way keeps its own until it returns.
    void release(const std::string& role);
    /// The one that asks NVML.
    std::shared_ptr<DriverProcess> monitor()
    {
        return process(driversWith(DriverId::Role::Monitor).at(0), "monitor");
    }

private:
    std::mutex m_mutex;
    std::map<std::pair<DriverId, std::string>, std::shared_ptr<DriverProcess>> m_processes;
};

} // namespace ks
