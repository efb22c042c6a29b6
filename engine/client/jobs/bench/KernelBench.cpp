#include "engine/client/jobs/bench/KernelBench.h"

#include "engine/client/experiment/ExperimentFile.h"
#include "engine/client/files/Installation.h"
#include "engine/client/jobs/bench/Figures.h"
#include "engine/client/jobs/run/Dispatch.h"
#include "engine/common/base/Text.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/device/DeviceFacts.h"
#include "engine/common/timing/Statistics.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <thread>

namespace ks {
namespace {

/// In nanoseconds: long enough to hide a launch's ramp, and far below any display's watchdog.
constexpr double gpuLaunch = 2e6, cpuLaunch = 5e6;
constexpr double maxRounds = 2048, steadySpread = 0.004;
constexpr int maxAttempts = 5;
constexpr StoppingRule glance{0.002, 0.02}, gpuFigure{0.04, 0.002}, burstFigure{0.02, 0.002},
    cpuFigure{0.25, 0.005};
constexpr std::chrono::milliseconds tensorRest(80);
constexpr std::uint64_t clockCycles = 8'000'000;
constexpr double simulatorTimeout = 60;

const LaunchResult& countedLaunch(const RunResult& result)
{
    const auto found = std::ranges::find_if(result.launches, [](const LaunchResult& launch) {
        return launch.flops > 0 || !launch.bytesEstimated;
    });
    if (found == result.launches.end())
        fail(Cause::Usage, "no launch of the experiment states its bytes or flops");
    return *found;
}

double workOf(const LaunchResult& launch)
{
    return launch.flops > 0 ? launch.flops : launch.bytes;
}

std::uint64_t roundsFor(double wanted, std::uint64_t rounds, const LaunchResult& launch)
{
    const double scaled = static_cast<double>(rounds) * wanted / std::max(launch.time.minimum, 1.0);
    return static_cast<std::uint64_t>(std::clamp(std::round(scaled), 1.0, maxRounds));
}

/// The launch before the counted one does the same work without the steps.
Timing stepTime(const RunResult& result)
{
    const LaunchResult& walking = countedLaunch(result);
    const double base = std::prev(&walking)->time.minimum;
    std::vector<double> steps;
    for (const double time : walking.time.samples)
        steps.push_back((time > base ? time - base : time) / walking.flops);
    return summarize(std::move(steps));
}

} // namespace

KernelBench::KernelBench(const Target& target, const std::vector<const Benchmark*>& chosen,
                         const std::stop_token& stop)
    : m_compiler(target, stop), m_variants(m_compiler, chosen)
{
}

BenchResult KernelBench::measure(const Benchmark& benchmark)
{
    std::vector<Variant> variants = m_variants.take(benchmark);
    if (m_compiler.device().type == DeviceType::Simulator)
        variants.resize(1);
    return benchmark.kind == Benchmark::Kind::Curve ? measureCurve(benchmark, variants.at(0))
                                                    : measurePeak(benchmark, std::move(variants));
}

BenchResult KernelBench::measurePeak(const Benchmark& benchmark, std::vector<Variant> variants) const
{
    const bool cpu = m_compiler.site().limits.isCpu;
    const double wanted = cpu ? cpuLaunch : gpuLaunch;
    const Variant* best = nullptr;
    double bestRate = 0;
    std::uint64_t rounds = 1, bestRounds = 1;
    std::optional<Error> refusal;
    for (const Variant& variant : variants) {
        try {
            if (!best && findSetting(variant.draft.experiment.args, "rounds"))
                rounds = roundsFor(wanted, 1, countedLaunch(run(variant, "rounds", 1, {0.0001})));
            const LaunchResult launch = countedLaunch(run(variant, "rounds", rounds, glance));
            if (const double rate = workOf(launch) / launch.time.minimum; !best || rate > bestRate) {
                best = &variant;
                bestRate = rate;
                bestRounds = roundsFor(wanted, rounds, launch);
            }
        } catch (const Failure& failure) {
            // A shape may be too large for the device; anything else is the benchmark's failure.
            if (failure.error().cause != Cause::Usage && failure.error().cause != Cause::Build)
                throw;
            refusal = refusal.value_or(failure.error());
        }
    }
    if (!best && refusal.value().cause == Cause::Build && benchmark.group == "Tensor cores")
        return {&benchmark, BenchResult::Status::Unsupported,
                concat("the compiler is too old for its instructions (", refusal->message, ')')};
    if (!best)
        throw Failure(refusal.value());

    const RunResult final = cpu                                 ? run(*best, "rounds", bestRounds, cpuFigure)
                            : benchmark.group == "Tensor cores" ? timeInBursts(*best, bestRounds)
                                                                : timeSteadily(*best, bestRounds);
    const LaunchResult& launch = countedLaunch(final);
    BenchResult result = rateOf(benchmark, workOf(launch), launch.time);
    result.config = best->values;
    result.method = final.method;
    result.clock = measureClock(benchmark);
    return result;
}

/// A new kind of load makes a GPU's clock swing for a moment, so an unsteady timing is taken again.
RunResult KernelBench::timeSteadily(const Variant& variant, std::uint64_t rounds) const
{
    for (int attempt = 1;; ++attempt) {
        RunResult result = run(variant, "rounds", rounds, gpuFigure);
        if (const Timing& time = countedLaunch(result).time;
            time.spread < steadySpread * time.median || attempt == maxAttempts)
            return result;
    }
}

/// After some 40 ms of tensor work a card lowers its clock, by a different step each time. So it rests before
/// each short burst, until one confirms the fastest.
RunResult KernelBench::timeInBursts(const Variant& variant, std::uint64_t rounds) const
{
    const auto burst = [&] {
        std::this_thread::sleep_for(tensorRest);
        return run(variant, "rounds", rounds, burstFigure);
    };
    RunResult fastest = burst();
    for (int attempt = 1; attempt < maxAttempts; ++attempt) {
        RunResult next = burst();
        const double ratio = countedLaunch(next).time.median / countedLaunch(fastest).time.median;
        if (ratio < 1)
            fastest = std::move(next);
        if (std::abs(ratio - 1) < steadySpread)
            break;
    }
    return fastest;
}

/// 0 unless the theoretical peak rests on the clock and a kernel can read it. Tensor cores lower the clock
/// while they run.
double KernelBench::measureClock(const Benchmark& benchmark) const
{
    const Device& device = m_compiler.device();
    if (benchmark.group != "Arithmetic" || !theoreticalPeakOf(benchmark, device) ||
        !computeCapability(device))
        return 0;
    Variant counter{
        {loadExperiment(concat(resourceDir(), "/benchmarks/", factsOf(device).key, "/clock.toml"))}};
    counter.prepared = prepareRun(counter.draft, {}, m_compiler);
    if (counter.prepared.result.error)
        return 0;
    return 1e9 / stepTime(run(counter, "cycles", clockCycles, {0.01})).median;
}

BenchResult KernelBench::measureCurve(const Benchmark& benchmark, const Variant& variant) const
{
    BenchResult result{&benchmark};
    std::vector<CurvePoint> curve;
    const std::vector<std::uint64_t> sizes = workingSets(benchmark);
    for (const std::uint64_t size : sizes) {
        const bool givesFigure = size == (benchmark.isTime() ? sizes.back() : sizes.front());
        const RunResult ran = run(variant, "size", size, givesFigure ? gpuFigure : glance);
        const LaunchResult& launch = countedLaunch(ran);
        BenchResult point = benchmark.isTime() ? timeOf(benchmark, stepTime(ran))
                                               : rateOf(benchmark, launch.bytes, launch.time);
        point.method = ran.method;
        curve.push_back({size, point.value});
        if (benchmark.isTime() || point.value > result.value)
            result = std::move(point);
    }
    result.curve = std::move(curve);
    return result;
}

/// Powers of two, and for latency the sizes halfway between them.
std::vector<std::uint64_t> KernelBench::workingSets(const Benchmark& benchmark) const
{
    const DeviceLimits& limits = m_compiler.site().limits;
    // A GPU's OpenCL driver may report any level of its caches, so only a CPU's cache size lowers the end of
    // the range.
    const std::uint64_t beyond = std::bit_ceil(
        std::clamp<std::uint64_t>(4 * limits.cacheSize, limits.isCpu ? 128 << 20 : 512 << 20, 1 << 30));
    const std::uint64_t room =
        std::min(limits.globalMemory / 8, limits.largestBuffer ? limits.largestBuffer : beyond);
    std::vector<std::uint64_t> sizes;
    for (std::uint64_t size = benchmark.isTime() ? 4 << 10
                              : limits.isCpu     ? 8 << 10
                                                 : 32 << 10;
         size <= std::min(beyond, room); size *= 2) {
        if (benchmark.isTime() && !sizes.empty())
            sizes.push_back(size / 4 * 3);
        sizes.push_back(size);
    }
    return sizes;
}

/// The name is of [args] or [sweep], so the programs that were built still serve.
RunResult KernelBench::run(const Variant& variant, const std::string& name, std::uint64_t value,
                           const StoppingRule& rule) const
{
    const auto adjusted = [&](Preparation prepared) {
        for (Value::Table* table : {&prepared.spec.config, &prepared.spec.experiment.args}) {
            if (findSetting(*table, name))
                putSetting(*table, name, {concat(value)});
        }
        return prepared;
    };
    Execute request{.rule = rule, .brief = true};
    if (m_compiler.device().type == DeviceType::Simulator)
        request.timeout = simulatorTimeout;
    const auto again = [&](std::size_t) {
        return adjusted(prepareRun(variant.draft, {variant.config}, m_compiler));
    };
    RunResult result = dispatch({adjusted(variant.prepared)}, request, m_compiler, again).at(0);
    if (result.error)
        throw Failure(*result.error);
    if (!isVerified(result))
        fail(Cause::Fault, "the kernel's output is wrong, so its time means nothing");
    return result;
}

} // namespace ks
