#include "engine/driver/Transfer.h"

#include "engine/common/base/Clock.h"
#include "engine/common/system/HugePages.h"
#include "engine/common/system/ThisProcess.h"
#include "engine/common/timing/Statistics.h"

#include <cmath>
#include <cstdlib>
#include <cstring>
#include <random>

namespace ks {
namespace {

constexpr std::uint64_t smallest = 4 << 10;
/// The largest size gives the figure; the others only draw the curve.
constexpr StoppingRule curveRule{0.002, 0.02}, figureRule{0.03, 0.003};
constexpr double steadyTransfer = 0.004, steadyingSeconds = 0.4;
constexpr std::uint32_t warmLaunches = 100, maxLaunches = 2000;
constexpr double launchSeconds = 0.1;

/// Its length is no power of two, so that data which lands in the wrong place is noticed.
Bytes noise()
{
    std::vector<std::uint64_t> words(32'749);
    std::ranges::generate(words, std::mt19937_64(randomSeed()));
    const ByteSpan bytes = std::as_bytes(std::span(words));
    return {bytes.begin(), bytes.end()};
}

Timing sample(const std::function<void()>& copy, const StoppingRule& rule, Call& call)
{
    Timing timing;
    for (const Stopwatch spent; timing.ending == Timing::Ending::Running;) {
        call.checkStop();
        const Stopwatch watch;
        copy();
        timing.samples.push_back(watch.nanoseconds());
        timing = summarize(std::move(timing.samples));
        timing.ending = rule.decide(timing, spent.seconds());
    }
    return timing;
}

/// Other users of the host's memory and of the bus only ever slow a copy, so the fastest batch is the most
/// accurate.
Timing sampleUntilSteady(const std::function<void()>& copy, Call& call)
{
    const Stopwatch spent;
    Timing best = sample(copy, figureRule, call);
    while (best.spread > steadyTransfer * best.median && spent.seconds() < steadyingSeconds) {
        if (Timing next = sample(copy, figureRule, call); next.median < best.median)
            best = std::move(next);
    }
    return best;
}

std::vector<TransferTimes> timeTransfers(Transfer& transfer, const TimeTransfers& request, Call& call)
{
    std::vector<TransferTimes> sizes;
    for (std::uint64_t bytes = smallest; bytes < request.largest; bytes *= 4)
        sizes.push_back({bytes});
    sizes.push_back({request.largest});
    const std::unique_ptr<Route> route = transfer.open(request);
    const auto timeAll = [&](void (Route::*copy)(std::uint64_t), Timing TransferTimes::* timing) {
        route->commit();
        (*route.*copy)(request.largest); // the first touch maps pages, and wakes a bus that saves power
        for (TransferTimes& size : sizes) {
            const auto once = [&] { (*route.*copy)(size.bytes); };
            size.*timing =
                &size == &sizes.back() ? sampleUntilSteady(once, call) : sample(once, curveRule, call);
        }
    };

    const Bytes pattern = noise();
    const auto partAt = [&](std::uint64_t at) {
        return std::min<std::uint64_t>(pattern.size(), request.largest - at);
    };
    std::byte* near = route->contents().data();
    for (std::uint64_t at = 0; at < request.largest; at += pattern.size())
        std::memcpy(near + at, pattern.data(), partAt(at));
    timeAll(&Route::send, &TransferTimes::there);
    std::memset(near, 0, request.largest);
    timeAll(&Route::fetch, &TransferTimes::back);
    near = route->contents().data();
    for (std::uint64_t at = 0; at < request.largest; at += pattern.size()) {
        if (std::memcmp(near + at, pattern.data(), partAt(at)) != 0)
            fail(Cause::Fault, "the data did not come back as it was sent");
    }
    return sizes;
}

LaunchTimes timeLaunches(Transfer& transfer, Call& call)
{
    std::uint32_t ticket = 0;
    while (ticket < warmLaunches)
        transfer.launch(++ticket);
    std::vector<double> starts, roundTrips;
    for (const Stopwatch spent;
         ticket < maxLaunches && (roundTrips.size() < 20 || spent.seconds() < launchSeconds);) {
        call.checkStop();
        const Transfer::LaunchSample sample = transfer.launch(++ticket);
        roundTrips.push_back(sample.roundTrip);
        if (!std::isnan(sample.start))
            starts.push_back(sample.start);
    }
    if (transfer.lastTicket() != ticket)
        fail(Cause::Fault, "the launched kernel did not run");
    return {summarize(std::move(starts)), summarize(std::move(roundTrips)), transfer.launchMethod()};
}

} // namespace

PageableMemory::PageableMemory(std::uint64_t bytes) : m_size(bytes), m_memory(nullptr, std::free)
{
    if (bytes == 0)
        return;
    m_memory.reset(allocateHugePages(bytes + skew));
    if (!m_memory)
        fail(Cause::Usage, "out of host memory");
}

void serveTransfers(Server& server, std::function<std::unique_ptr<Transfer>(const DeviceAddress&)> open)
{
    const auto held = std::make_shared<std::unique_ptr<Transfer>>();
    const auto transfer = [held, open = std::move(open)](const Site& site) -> Transfer& {
        if (!*held)
            *held = open(site.address);
        return **held;
    };
    server.on<TimeTransfers>([transfer](const TimeTransfers& request, Call& call) {
        return timeTransfers(transfer(request.site), request, call);
    });
    server.on<TimeLaunches>([transfer](const TimeLaunches& request, Call& call) {
        return timeLaunches(transfer(request.site), call);
    });
}

} // namespace ks
