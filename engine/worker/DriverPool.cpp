#include "engine/worker/DriverPool.h"

namespace ks {

std::shared_ptr<DriverProcess> DriverPool::process(const DriverId& driver, const std::string& role)
{
    const std::scoped_lock lock(m_mutex);
    std::shared_ptr<DriverProcess>& process = m_processes[{driver, role}];
    if (!process)
        process = std::make_shared<DriverProcess>(driver);
    return process;
}

void DriverPool::release(const std::string& role)
{
    const std::scoped_lock lock(m_mutex);
    std::erase_if(m_processes, [&](const auto& entry) { return entry.first.second == role; });
}

} // namespace ks
