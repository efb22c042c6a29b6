#include "engine/client/jobs/bench/Bench.h"

#include "engine/client/catalog/BenchStore.h"
#include "engine/client/files/Installation.h"
#include "engine/client/jobs/bench/CacheLevels.h"
#include "engine/client/jobs/bench/KernelBench.h"
#include "engine/client/jobs/bench/TransferBench.h"
#include "engine/client/machines/Machine.h"
#include "engine/common/base/Text.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/device/DeviceFacts.h"
#include "engine/common/protocol/SurveyRequests.h"

#include <ctime>

namespace ks {
namespace {

std::string now()
{
    const std::time_t time = std::time(nullptr);
    std::tm parts{};
    char text[32];
    return {text, std::strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&time, &parts))};
}

/// Levels are read from latency, whose steps are sharper than those of bandwidth.
void markLevels(BenchResult& result, const Target& target, const BenchResults& sofar)
{
    if (result.benchmark->isTime()) {
        result.levels = findCacheLevels(result.curve);
        return;
    }
    const BenchResults remembered = rememberedBenchmarks(target.machine->launcher(), target.device);
    const BenchResult* latency = findResult(sofar, "cache-latency");
    if (latency || (latency = findResult(remembered, "cache-latency")))
        result.levels = levelsOn(result.curve, latency->levels);
}

} // namespace

BenchResults runBenchmarks(const Target& target, const std::vector<const Benchmark*>& chosen,
                           const std::stop_token& stop, const BenchObserver& observer)
{
    KernelBench kernels(target, chosen, stop);
    TransferBench transfer(target, stop);
    BenchResults results;
    bool remembers = true;
    for (const Benchmark* benchmark : chosen) {
        BenchResult result{benchmark};
        try {
            if (const std::string why = whyUnsupported(*benchmark, target.device); !why.empty())
                fail(Cause::NoDevice, why);
            result = benchmark->hasExperiment() ? kernels.measure(*benchmark) : transfer.measure(*benchmark);
            if (benchmark->kind == Benchmark::Kind::Curve)
                markLevels(result, target, results);
        } catch (const std::exception&) {
            const Error error = currentError();
            result.status = error.cause == Cause::NoDevice ? BenchResult::Status::Unsupported
                                                           : BenchResult::Status::Failed;
            result.reason = describe(error);
        }
        if (stop.stop_requested())
            break;
        result.date = now();
        results.push_back(result);
        try {
            if (remembers)
                rememberBenchmarks(target.machine->launcher(), target.device, {result});
        } catch (const std::exception&) {
            remembers = false;
            if (observer.warning)
                observer.warning("the results are not remembered: " + describe(currentError()));
        }
        if (observer.finished)
            observer.finished(result);
    }
    return results;
}

Device withCardProperties(const Target& target, const std::stop_token& stop)
{
    if (!computeCapability(target.device))
        return target.device;
    Survey survey{.platforms = {{.devices = {target.device}}}};
    try {
        for (const Json& card : target.machine->call(DescribeCards(), {stop}))
            attachCard(survey, card);
    } catch (const Failure&) {
        return target.device; // without NVML, the theoretical peak is unknown
    }
    return survey.platforms[0].devices[0];
}

std::string experimentPathOf(const Benchmark& benchmark, Backend backend)
{
    if (!benchmark.hasExperiment() ||
        (benchmark.name.starts_with("tensor-") && !factsOf(backend).hasTensorCores))
        return "";
    return concat(resourceDir(), "/benchmarks/", factsOf(backend).key, '/', benchmark.name, ".toml");
}

} // namespace ks
