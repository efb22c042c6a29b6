// kernelscope bench: measures the device itself.
#include "app/Command.h"
#include "engine/client/compile/Compiler.h"
#include "engine/client/jobs/bench/Bench.h"
#include "engine/client/jobs/survey/Selection.h"
#include "engine/client/machines/Machine.h"
#include "engine/client/report/BenchReport.h"
#include "engine/common/base/Text.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/device/DeviceFacts.h"

#include <algorithm>
#include <future>
#include <thread>

namespace ks {
namespace {

/// The selector falls back on a simulator when nothing else is there, which does not suit a benchmark.
std::vector<std::vector<Target>> targetsOf(const Invocation& invocation)
{
    std::vector<std::vector<Target>> targets =
        findTargetsByHost(invocation.machines, {invocation.selector}, invocation.stop);
    const Device& first = targets.front().front().device;
    const std::string selector = lowered(trimmed(invocation.selector));
    const bool namesNoDevice =
        selector.empty() || std::ranges::count(split("all opencl gpu cpu", ' '), selector) > 0;
    if (first.type == DeviceType::Simulator && namesNoDevice)
        fail(Cause::NoDevice,
             concat("'", first.name, "' is a simulator; to benchmark it all the same, name it with --device ",
                    first.id));
    return targets;
}

void addResults(Json& entries, const Target& target, const BenchResults& results)
{
    const Device& device = target.device;
    Json about = {{"id", device.id},
                  {"name", device.name},
                  {"backend", factsOf(device).key},
                  {"driver", driverVersion(device)}};
    if (!target.machine->launcher().empty())
        about["machine"] = target.machine->launcher();
    for (const Json& result : benchResultsToJson(results, device)) {
        entries.push_back({{"device", about}});
        entries.back().update(result);
    }
}

class BenchCommand : public Command {
public:
    std::vector<Option> options() override
    {
        return {{"--only", &m_only, "These benchmarks, or families such as memory or tensor", "NAME,…"},
                {"--list", &m_list, "Name the benchmarks, and run none"}};
    }

    int run(const Invocation& invocation) override
    {
        const std::vector<const Benchmark*> chosen =
            chooseBenchmarks(m_only.empty() ? m_only : split(join(m_only, ","), ','));
        if (m_list)
            return list(chosen, invocation.json);
        Json document = newDocument();
        document["results"] = Json::array();
        bool failed = false;
        std::vector<std::jthread> threads;
        for (std::future<Measured>& measured : measureAll(chosen, invocation, threads)) {
            const auto [target, results] = measured.get();
            failed =
                failed || std::ranges::count(results, BenchResult::Status::Failed, &BenchResult::status) > 0;
            if (!invocation.json && !results.empty())
                printText((document["results"].empty() ? "" : "\n") + whereText(target) +
                          benchText(target.device, results));
            addResults(document["results"], target, results);
        }
        if (invocation.json)
            printJson(document);
        return invocation.stop.stop_requested() ? exitCode(Cause::Cancelled) : failed ? 1 : 0;
    }

private:
    using Measured = std::pair<Target, BenchResults>;

    static std::string whereText(const Target& target)
    {
        return target.machine->isRemote() ? target.machine->launcher() + ": " : "";
    }

    /// Hosts are measured in parallel, and the devices of one host one after another.
    static std::vector<std::future<Measured>> measureAll(const std::vector<const Benchmark*>& chosen,
                                                         const Invocation& invocation,
                                                         std::vector<std::jthread>& threads)
    {
        std::vector<std::future<Measured>> all;
        for (const std::vector<Target>& host : targetsOf(invocation)) {
            std::vector<std::packaged_task<Measured()>> tasks;
            for (const Target& target : host) {
                tasks.emplace_back([target, chosen, stop = invocation.stop] {
                    auto described = std::async(std::launch::async, withCardProperties, target, stop);
                    BenchResults results = measure(target, chosen, stop);
                    return Measured{Target{target.machine, described.get()}, std::move(results)};
                });
                all.push_back(tasks.back().get_future());
            }
            threads.emplace_back([tasks = std::move(tasks)]() mutable {
                for (std::packaged_task<Measured()>& task : tasks)
                    task();
            });
        }
        return all;
    }

    static BenchResults measure(const Target& target, const std::vector<const Benchmark*>& chosen,
                                const std::stop_token& stop)
    {
        if (target.device.type == DeviceType::Simulator)
            printNote(
                "The device is a simulator: its figures say nothing of real hardware, and come slowly.");
        std::size_t done = 0;
        const auto finished = [&](const BenchResult& result) {
            ++done;
            if (result.ok())
                printNote(concat(whereText(target), '[', done, '/', chosen.size(), "] ",
                                 result.benchmark->name, ": ", figureText(*result.benchmark, result.value)));
        };
        return runBenchmarks(target, chosen, stop,
                             {.finished = finished,
                              .warning = [](const std::string& text) { printNote("warning: " + text); }});
    }

    static int list(const std::vector<const Benchmark*>& chosen, bool json)
    {
        Json document = newDocument();
        std::size_t longest = 0;
        for (const Benchmark& benchmark : benchmarks())
            longest = std::max(longest, benchmark.name.size());
        std::string text;
        for (const Benchmark* benchmark : chosen) {
            document["benchmarks"].push_back(
                {{"name", benchmark->name}, {"unit", benchmark->unit}, {"meaning", benchmark->meaning}});
            text += concat(benchmark->name, std::string(longest + 2 - benchmark->name.size(), ' '),
                           benchmark->meaning, '\n');
        }
        json ? printJson(document) : printText(text);
        return 0;
    }

    std::vector<std::string> m_only;
    bool m_list = false;
};

const Registration<BenchCommand>
    benchRegistration(90, "bench", "Measure the device itself: memory, arithmetic, caches, transfers");

} // namespace
} // namespace ks
