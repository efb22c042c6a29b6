// One request's use of a device: the process that runs its kernels, with its programs and buffers in place.
#pragma once

#include "engine/common/protocol/DeviceRequests.h"
#include "engine/worker/execution/Programs.h"

namespace ks {

class DeviceLease {
public:
    DeviceLease(std::shared_ptr<DriverProcess> process, const Execute& request, Programs& programs,
                Call& call);

    const Site& site() const { return m_request.site; }
    DriverProcess& process() { return *m_process; }

    /// With what the device says that it needs.
    Kernel describe(const BuiltKernel& kernel);
    void add(const BufferLayout& buffer);
    /// To a checker, a guard zone would be memory that the kernel may use.
    void dropGuards() { m_stage.guards = false; }
    /// Puts all that was named so far on the device, if it is not there. Gives the nanoseconds of uploading.
    double stage();

    Performed perform(Perform request);
    Samples takeSamples(TakeSamples request);

private:
    std::shared_ptr<DriverProcess> m_process;
    const Execute& m_request;
    Programs& m_programs;
    Call& m_call;
    Stage m_stage;
};

} // namespace ks
