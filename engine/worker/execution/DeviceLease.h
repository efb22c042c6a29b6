// One request's use of a device: the process that runs its kernels, with its programs and buffers in place.
#pragma once

#include "engine/worker/arrays/DeviceArrays.h"

namespace ks {

class DeviceLease {
public:
    /// With no store, the host fills and verifies.
    DeviceLease(std::shared_ptr<DriverProcess> process, const Execute& request, Programs& programs,
                Call& call, DeviceStore* store = nullptr);

    const Site& site() const { return m_request.site; }
    DriverProcess& process() { return *m_process; }
    DeviceArrays* arrays() { return m_arrays ? &*m_arrays : nullptr; }

    /// With what the device says that it needs.
    Kernel describe(const BuiltKernel& kernel);
    /// `source` is the array that the layout names, if any.
    void add(const BufferLayout& buffer, const ArrayPointer& source);
    /// To a checker, a guard zone would be memory that the kernel may use.
    void dropGuards() { m_stage.guards = false; }
    /// Puts all that was named so far on the device, if it is not there. Gives the nanoseconds of uploading.
    double stage();

    Performed perform(Perform request);
    Samples takeSamples(TakeSamples request);
    /// Whether kernels have run since perform() last found the guard zones whole.
    bool hasUncheckedGuards() const { return m_hasUncheckedGuards; }

private:
    void noteKernels();

    std::shared_ptr<DriverProcess> m_process;
    const Execute& m_request;
    Programs& m_programs;
    Call& m_call;
    Stage m_stage;
    std::optional<DeviceArrays> m_arrays;
    std::multimap<std::string, ArrayPointer> m_sources; ///< By the name of their buffer.
    bool m_hasUncheckedGuards = true;
};

} // namespace ks
