// Times launches with events, free of the host's launch overhead.
//
// Events around a plain launch also measure how long the host took to submit it. So a gate kernel holds the
// stream until all launches and their events are queued. What the events still add is then constant; it is
// what an empty kernel reads beyond its own duration, and is subtracted. That leaves the duration in NVIDIA's
// traces.
#pragma once

#include "engine/backends/cuda/runtime/CudaProgram.h"

#include <functional>

namespace ks {

class CudaTimer {
public:
    explicit CudaTimer(int device) : m_device(device) {}

    /// `launch` queues one kernel. With `gated`, nothing that waits for the device may come before collect().
    void time(const std::function<void()>& launch, bool gated);
    /// Gives the CUresult of waiting, and the nanoseconds of each launch: NaN if the gate gave up.
    std::pair<int, std::vector<double>> collect();
    void flushCache();

    std::string method() const;
    double overhead() const { return m_lastGated ? m_overhead : 0; }
    static constexpr double resolution = 32;

private:
    void prepare();
    double medianTime(const std::function<void()>& launch, int samples);
    double emptyKernelDuration();
    void launchOwn(const char* kernel, unsigned blocks, unsigned threads, std::vector<void*> parameters);
    cu::Object nextEvent();
    volatile unsigned* flags() const { return static_cast<unsigned*>(m_flags.get()); }

    int m_device;
    std::optional<CudaProgram> m_kernels;
    CuHostMemory m_flags; ///< Two counters: the one that releases the gate kernel, and the last one at which
                          ///< it timed out.
    CuMemory m_flushed;
    std::vector<CuEvent> m_events;
    std::size_t m_used = 0;
    unsigned m_ticket = 0;
    bool m_closed = false, m_lastGated = false;
    int m_stalls = 0; ///< In a row.
    double m_overhead = 0;
};

} // namespace ks
