#include "engine/backends/cuda/runtime/CudaTimer.h"

#include "engine/common/base/Text.h"
#include "engine/common/timing/Statistics.h"
#include "engine/driver/Runtime.h"

#include <cmath>

namespace ks {
namespace {

/// PTX, so that timing needs no compiler. The gate gives up after 50 ms. The flush only reads, which leaves
/// clean lines: after writing, the timed kernel would pay to evict them.
constexpr std::string_view ownKernels = R"(
.version 6.0
.target sm_50
.address_size 64
.visible .entry empty()
{
    ret;
}
.visible .entry gate(.param .u64 flags, .param .u32 ticket)
{
    .reg .pred %p;
    .reg .u32 %wanted, %seen;
    .reg .u64 %at, %end, %now;
    ld.param.u64 %at, [flags];
    ld.param.u32 %wanted, [ticket];
    mov.u64 %end, %globaltimer;
    add.u64 %end, %end, 50000000;
wait:
    ld.volatile.global.u32 %seen, [%at];
    setp.eq.u32 %p, %seen, %wanted;
    @%p ret;
    mov.u64 %now, %globaltimer;
    setp.lt.u64 %p, %now, %end;
    @%p bra wait;
    st.volatile.global.u32 [%at+4], %wanted;
    ret;
}
.visible .entry flush(.param .u64 data)
{
    .reg .u32 %a, %b, %c, %d;
    .reg .u64 %at, %offset;
    ld.param.u64 %at, [data];
    mov.u32 %a, %ctaid.x;
    mov.u32 %b, %tid.x;
    mad.lo.u32 %a, %a, 256, %b;
    mul.wide.u32 %offset, %a, 16;
    add.u64 %at, %at, %offset;
    ld.volatile.global.v4.u32 {%a, %b, %c, %d}, [%at];
    ret;
}
)";

constexpr int maxStalls = 2, calibrationSamples = 51;

} // namespace

void CudaTimer::time(const std::function<void()>& launch, bool gated)
{
    if (!gated)
        m_stalls = 0; // a new kernel, which may do better than one that printed or ran under a profiler
    if (gated && m_used == 0 && m_stalls < maxStalls) {
        prepare();
        cu::Address address = 0;
        checkCuda(cuda().hostAddress(&address, m_flags.get(), 0), "mapping the gate");
        launchOwn("gate", 1, 1, {&address, &++m_ticket});
        m_closed = true;
    }
    try {
        checkCuda(cuda().recordEvent(nextEvent(), nullptr), "recording an event");
        launch();
        checkCuda(cuda().recordEvent(nextEvent(), nullptr), "recording an event", Cause::Fault);
    } catch (const Failure&) {
        collect();
        throw;
    }
}

std::pair<int, std::vector<double>> CudaTimer::collect()
{
    m_lastGated = std::exchange(m_closed, false);
    if (m_lastGated)
        flags()[0] = m_ticket;
    const int code = cuda().synchronize();
    const bool stalled = m_lastGated && flags()[1] == m_ticket;
    if (m_lastGated)
        m_stalls = stalled ? m_stalls + 1 : 0;
    std::vector<double> times;
    for (std::size_t k = 0; k + 1 < m_used; k += 2) {
        float milliseconds = 0;
        const bool valid =
            cuda().elapsedTime(&milliseconds, m_events[k].get(), m_events[k + 1].get()) == 0 && !stalled;
        times.push_back(valid ? std::max(milliseconds * 1e6 - (m_lastGated ? m_overhead : 0), resolution)
                              : std::nan(""));
    }
    m_used = 0;
    return {code, times};
}

void CudaTimer::flushCache()
{
    const auto blocks = static_cast<unsigned>(std::max(cudaAttribute(m_device, cu::CacheSize), 1 << 20)) /
                        1024; // four times the cache
    prepare();
    if (!m_flushed)
        checkCuda(cuda().allocate(m_flushed.receive(), std::size_t(blocks) * 4096),
                  "allocating memory to flush the cache with", Cause::Usage);
    cu::Address address = m_flushed.get();
    launchOwn("flush", blocks, 256, {&address});
}

std::string CudaTimer::method() const
{
    return m_lastGated
               ? "CUDA events behind a gate kernel, less what the events add to the kernel's duration"
               : "plain CUDA events, launch overhead included, because the launch does not wait behind a "
                 "gate (printf or a profiler)";
}

void CudaTimer::prepare()
{
    if (m_kernels)
        return;
    CudaProgram kernels(m_device, asBytes(ownKernels), {});
    if (!kernels.build().succeeded)
        fail(Cause::Driver, concat("the timing kernels did not load: ", kernels.build().log));
    checkCuda(cuda().allocateHost(m_flags.receive(), 64, cu::MappedToDevice), "allocating the gate");
    flags()[0] = 0;
    flags()[1] = 0;
    m_kernels.emplace(std::move(kernels));

    const double empty = medianTime([&] { launchOwn("empty", 1, 1, {}); }, calibrationSamples);
    m_overhead = std::max(empty - emptyKernelDuration(), 0.0);
}

double CudaTimer::medianTime(const std::function<void()>& launch, int samples)
{
    std::vector<double> times;
    for (int sample = 0; sample < samples && m_stalls < maxStalls; ++sample) {
        time(launch, sample > 0);
        if (const double taken = collect().second.at(0); sample > 0 && !std::isnan(taken))
            times.push_back(taken);
    }
    return median(times);
}

/// In a graph, a chain of empty kernels runs with next to no gaps, so each further one adds its own duration.
double CudaTimer::emptyKernelDuration()
{
    constexpr int shortChain = 8, longChain = 40, samples = 9;
    const CudaApi& api = cuda();
    CuStream stream;
    if (!api.instantiateGraph || api.createStream(stream.receive(), 0) != 0)
        return usualEmptyKernel;
    const auto chainTime = [&, empty = m_kernels->function("empty")](int length) {
        CuGraph graph;
        CuGraphInstance instance;
        if (api.beginCapture(stream.get(), 0) != 0)
            return 0.0;
        for (int k = 0; k < length; ++k)
            api.launch(empty, 1, 1, 1, 1, 1, 1, 0, stream.get(), nullptr, nullptr);
        if (api.endCapture(stream.get(), graph.receive()) != 0 ||
            api.instantiateGraph(instance.receive(), graph.get(), 0) != 0)
            return 0.0;
        return medianTime([&] { api.launchGraph(instance.get(), nullptr); }, samples);
    };
    const double few = chainTime(shortChain), many = chainTime(longChain);
    return few > 0 && many > few ? (many - few) / (longChain - shortChain) : usualEmptyKernel;
}

void CudaTimer::launchOwn(const char* kernel, unsigned blocks, unsigned threads,
                          std::vector<void*> parameters)
{
    checkCuda(cuda().launch(m_kernels->function(kernel), blocks, 1, 1, threads, 1, 1, 0, nullptr,
                            parameters.data(), nullptr),
              "launching a timing kernel");
}

cu::Object CudaTimer::nextEvent()
{
    if (m_used == m_events.size())
        checkCuda(cuda().createEvent(m_events.emplace_back().receive(), 0), "creating an event");
    return m_events[m_used++].get();
}

} // namespace ks
