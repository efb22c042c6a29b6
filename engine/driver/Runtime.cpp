#include "engine/driver/Runtime.h"

#include "engine/common/base/Clock.h"
#include "engine/common/base/Text.h"
#include "engine/common/protocol/CounterRequests.h"
#include "engine/common/system/ThisProcess.h"
#include "engine/driver/DeviceBuffers.h"

#include <cmath>
#include <cstdio>
#include <numeric>
#include <random>
#include <thread>

namespace ks {
namespace {

using Pace = Runtime::Pace;

/// A driver's queue is finite, and launches wait in it until they are collected.
constexpr std::size_t maxQueued = 64;
constexpr double startLimit = 60, preparationLimit = 120, transferLimit = 120;

/// Takes a sequence through the device once.
class Pass {
public:
    Pass(DeviceBuffers& device, const Sequence& sequence, Pace pace)
        : m_device(device), m_sequence(sequence), m_pace(pace), m_times(sequence.slotCount)
    {
    }

    std::function<void()> beforeWaiting;

    void enqueue()
    {
        Runtime& runtime = m_device.runtime();
        const Runtime::Buffers buffers = [&](const std::string& key) -> DeviceBuffer& {
            return m_device.buffer(key);
        };
        for (const std::size_t index : m_sequence.order) {
            const Step& step = m_sequence.steps.at(index);
            const auto* launch = std::get_if<Launch>(&step);
            if (!launch || m_queued.size() == maxQueued)
                collect();
            if (launch) {
                if (launch->cold && m_pace == Pace::Timed)
                    runtime.flushCache();
                runtime.enqueue(*launch, buffers, m_pace);
                m_queued.push_back(launch->slot);
            } else if (const auto* reset = std::get_if<Reset>(&step)) {
                m_device.restore(reset->buffer, true);
                m_device.noteChanges(m_sequence);
            } else {
                runtime.assign(std::get<Assignment>(step), buffers);
            }
        }
    }

    /// The time of each slot so far.
    const std::vector<double>& collect()
    {
        if (m_queued.empty())
            return m_times;
        if (beforeWaiting)
            std::exchange(beforeWaiting, nullptr)();
        const std::vector<double> times = m_device.runtime().collect();
        for (std::size_t k = 0; k < m_queued.size(); ++k)
            m_times.at(m_queued[k]) += times.at(k);
        m_queued.clear();
        return m_times;
    }

    std::vector<double> run()
    {
        enqueue();
        return collect();
    }

private:
    DeviceBuffers& m_device;
    const Sequence& m_sequence;
    Pace m_pace;
    std::vector<double> m_times;
    std::vector<std::size_t> m_queued;
};

std::string runningPhase(const Sequence& sequence)
{
    std::vector<std::string> names;
    for (const Step& step : sequence.steps) {
        if (const auto* launch = std::get_if<Launch>(&step);
            launch && std::ranges::count(names, launch->name) == 0)
            names.push_back(launch->name);
    }
    return concat("running '", join(names, "', '"), "'");
}

Performed perform(DeviceBuffers& device, const Perform& request, Call& call)
{
    Performed performed;
    const Stopwatch restoring;
    if (request.restore)
        device.begin(request.sequence, false);
    else
        device.noteChanges(request.sequence);
    performed.restoreTime = restoring.nanoseconds();

    const std::string running = runningPhase(request.sequence);
    if (!request.sequence.order.empty())
        call.enter(
            {running, device.runtime().waitsInEnqueue() ? request.limit : preparationLimit, Cause::Fault});
    tellStackOverflowsApart();
    Pass pass(device, request.sequence, Pace::First);
    pass.beforeWaiting = [&] {
        while (device.runtime().isPreparing())
            std::this_thread::sleep_for(std::chrono::microseconds(200));
        call.enter({running, request.limit, Cause::Fault});
    };
    performed.times = pass.run();
    std::fflush(stdout);

    // A CPU kernel's out-of-bounds write may crash the process only at this point.
    call.enter({concat("reading back after ", running), transferLimit, Cause::Fault});
    performed.damage = device.findDamage();
    const Stopwatch downloading;
    for (const auto& [key, path] : request.downloads)
        device.download(key, path);
    performed.downloadTime = downloading.nanoseconds();
    return performed;
}

double backToBackTime(DeviceBuffers& device, const Sequence& sequence, double each)
{
    const auto count = static_cast<std::size_t>(std::clamp(2e7 / std::max(each, 1.0), 2.0, 2000.0));
    device.begin(sequence, true);
    Pass pass(device, sequence, Pace::Plain);
    const Stopwatch watch;
    for (std::size_t k = 0; k < count; ++k)
        pass.enqueue();
    pass.collect();
    return watch.nanoseconds() / static_cast<double>(count);
}

Samples takeSamples(DeviceBuffers& device, const TakeSamples& request, Call& call)
{
    const std::size_t count = request.sequences.size();
    for (const Stopwatch watch; watch.seconds() < request.warmUp; call.checkStop()) {
        for (const Sequence& sequence : request.sequences) {
            device.begin(sequence, true);
            Pass(device, sequence, Pace::Plain).run();
        }
    }
    Samples samples{std::vector<Samples::Series>(count)};
    std::vector<std::size_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    static std::mt19937 random(randomSeed());
    const Stopwatch watch;
    for (std::uint64_t round = 0;
         round < request.maxRounds && (round == 0 || watch.seconds() < request.seconds); ++round) {
        call.checkStop();
        std::vector<std::vector<double>> times(count);
        std::vector<double> waits(count);
        // A fixed order could fall in step with a device whose launches vary in a cycle.
        std::ranges::shuffle(order, random);
        for (const std::size_t k : order) {
            device.begin(request.sequences[k], true);
            const Stopwatch host;
            times[k] = Pass(device, request.sequences[k], Pace::Timed).run();
            waits[k] = host.nanoseconds() - std::reduce(times[k].begin(), times[k].end());
        }
        for (std::size_t k = 0; k < count && !std::isnan(std::reduce(waits.begin(), waits.end())); ++k) {
            samples.series[k].times.insert(samples.series[k].times.end(), times[k].begin(), times[k].end());
            samples.series[k].waits.push_back(waits[k]);
        }
    }
    samples.method = device.runtime().timingMethod();
    samples.timerOverhead = device.runtime().timerOverhead();
    if (request.emptyLaunch)
        samples.emptyLaunch = device.runtime().emptyLaunchTime();
    for (std::size_t k = 0; request.backToBack && k < count; ++k)
        samples.series[k].backToBack =
            backToBackTime(device, request.sequences[k],
                           watch.nanoseconds() / static_cast<double>(samples.series[k].waits.size() + 1));
    std::fflush(stdout);

    samples.resolution = device.runtime().timerResolution();
    return samples;
}

} // namespace

void serveRuntimes(Server& server, std::function<std::unique_ptr<Runtime>(const DeviceAddress&)> open)
{
    // The worker gives each device a process of its own, so one set of buffers is enough.
    const auto held = std::make_shared<std::optional<DeviceBuffers>>();
    const auto device = [held, open = std::move(open)](const DeviceAddress& address,
                                                       Call& call) -> DeviceBuffers& {
        if (!*held) {
            call.enter({"starting the device", startLimit});
            held->emplace(open(address));
            call.enter({}); // back to the call's own phase
        }
        return **held;
    };
    server.on<OpenDevice>([device](const OpenDevice& request, Call& call) {
        device(request.address, call);
        return Nothing();
    });
    server.on<LoadProgram>([device](const LoadProgram& request, Call& call) {
        return device(request.address, call).load(request);
    });
    server.on<Stage>(
        [device](const Stage& request, Call& call) { return device(request.address, call).stage(request); });
    server.on<Perform>([device](const Perform& request, Call& call) {
        return perform(device(request.address, call), request, call);
    });
    server.on<Compute>([device](const Compute& request, Call& call) {
        return device(request.address, call).compute(request);
    });
    server.on<ReadCounters>([device](const ReadCounters& request, Call& call) {
        DeviceBuffers& buffers = device(request.address, call);
        HardwareCounts counts;
        buffers.runtime().readCounters(request,
                                       {[&] { buffers.begin(request.sequence, true); },
                                        [&] { Pass(buffers, request.sequence, Pace::Plain).run(); }},
                                       counts);
        return counts;
    });
    server.on<ReadArray>(
        [held](const ReadArray& request, Call&) { return *held ? (*held)->read(request) : std::nullopt; });
    server.on<TakeSamples>([device](const TakeSamples& request, Call& call) {
        return takeSamples(device(request.address, call), request, call);
    });
}

} // namespace ks
