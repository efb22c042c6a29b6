#include "engine/client/jobs/bench/TransferBench.h"

#include "engine/client/compile/Compiler.h"
#include "engine/client/jobs/bench/Figures.h"
#include "engine/client/jobs/survey/Surveying.h"
#include "engine/client/machines/Machine.h"
#include "engine/common/base/Text.h"

#include <algorithm>
#include <bit>

namespace ks {

TransferBench::TransferBench(Target target, std::stop_token stop)
    : m_target(std::move(target)), m_stop(std::move(stop))
{
}

BenchResult TransferBench::measure(const Benchmark& benchmark)
{
    return benchmark.kind == Benchmark::Kind::Transfer ? measureTransfer(benchmark)
                                                       : measureLaunch(benchmark);
}

BenchResult TransferBench::measureTransfer(const Benchmark& benchmark)
{
    using Route = TimeTransfers::Route;
    const Route route = !contains(benchmark.name, "host")      ? Route::Peer
                        : contains(benchmark.name, "pageable") ? Route::Pageable
                                                               : Route::Pinned;
    if (!m_transfers.contains(route)) {
        TimeTransfers request{siteOf(m_target.device), route};
        const DeviceLimits& limits = request.site.limits;
        const std::uint64_t room =
            std::min(limits.globalMemory / 8, limits.largestBuffer ? limits.largestBuffer : UINT64_MAX);
        request.largest = std::bit_floor(std::clamp<std::uint64_t>(room, 1 << 20, 256 << 20));
        request.peer = route == Route::Peer ? findPeer() : 0;
        m_transfers[route] = m_target.machine->call(request, {m_stop});
    }
    BenchResult result{&benchmark};
    std::vector<CurvePoint> curve;
    for (const TransferTimes& size : m_transfers[route]) {
        result = rateOf(benchmark, static_cast<double>(size.bytes),
                        benchmark.name.starts_with("device-to-host") ? size.back : size.there);
        curve.push_back({size.bytes, result.value});
    }
    result.curve = std::move(curve);
    result.method = "the host's clock, from the call until the copy has ended";
    return result;
}

BenchResult TransferBench::measureLaunch(const Benchmark& benchmark)
{
    if (!m_launches)
        m_launches = m_target.machine->call(TimeLaunches{siteOf(m_target.device)}, {m_stop});
    const bool toStart = benchmark.name == "launch-latency";
    const Timing& timing = toStart ? m_launches->start : m_launches->roundTrip;
    if (timing.samples.empty())
        fail(Cause::NoDevice, "the driver does not report when a kernel starts");
    BenchResult result = timeOf(benchmark, timing);
    result.method = toStart ? m_launches->method : "the host's clock";
    return result;
}

int TransferBench::findPeer() const
{
    const Survey survey = surveyMachine(*m_target.machine, {}, m_stop);
    const auto platform =
        std::ranges::find(survey.platforms, m_target.device.address.backend(), &Platform::backend);
    if (platform == survey.platforms.end() || platform->devices.size() < 2)
        fail(Cause::NoDevice, "the machine has no second CUDA device");
    return (m_target.device.address.device + 1) % static_cast<int>(platform->devices.size());
}

} // namespace ks
