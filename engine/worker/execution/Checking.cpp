#include "engine/worker/execution/Checking.h"

#include "engine/common/plan/Shape.h"

namespace ks {

CheckSession::Size CheckSession::size()
{
    DeviceLease plain(m_programs.runner(request.site), request, m_programs, m_call);
    Execution planned(request.runs.at(0), request, plain, m_stores, m_files, m_call);
    planned.prepare();
    Size size;
    for (const LaunchResult& launch : planned.result().launches)
        size.items += product(launch.global);
    for (const RunData::Buffer& buffer : planned.buffers())
        size.bytes += buffer.bytes();
    return size;
}

void CheckSession::run(DriverProcess::Wrapping wrapping, double timeout)
{
    Execute limited = request;
    limited.timeout = timeout;
    const auto process = std::make_shared<DriverProcess>(limited.site.address.driver, std::move(wrapping));
    DeviceLease device(process, limited, m_programs, m_call);
    device.dropGuards();
    Execution execution(limited.runs.at(0), limited, device, m_stores, m_files, m_call);
    execution.attempt([&] { execution.prepare(); });
    execution.attempt([&] { execution.execute(); });
    checked.result = execution.result();
    checked.buffers.clear();
    for (const RunData::Buffer& buffer : execution.buffers()) {
        if (buffer.spec.taken)
            checked.buffers.push_back({buffer.spec.name, buffer.spec.type.size, buffer.count});
    }
    process->replace(5); // the sanitizer writes the last of its log as it exits
    m_call.checkStop();
}

} // namespace ks
