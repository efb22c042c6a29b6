#include "engine/client/jobs/bench/Variants.h"

#include "engine/client/experiment/ExperimentFile.h"
#include "engine/client/jobs/bench/Bench.h"
#include "engine/client/machines/Machine.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/plan/Configurations.h"
#include "engine/common/plan/Names.h"

#include <algorithm>

namespace ks {
namespace {

constexpr std::uint64_t maxQueues = 6;
/// Queue 0 belongs to the device's process, and queue 1 builds its signatures.
constexpr int firstQueue = 2;

std::vector<Configuration> configurationsOf(const Experiment& experiment)
{
    std::vector<Configuration> all(1);
    for (const Setting& tunable : tunablesOf(experiment)) {
        for (const Configuration& partial : std::exchange(all, {})) {
            for (const Value& value : *tunable.value.list())
                putSetting(all.emplace_back(partial), tunable.name, value);
        }
    }
    return all;
}

std::vector<Variant> build(const Benchmark& benchmark, const Compiler& compiler)
{
    const DeviceLimits& limits = compiler.site().limits;
    const Draft draft{loadExperiment(experimentPathOf(benchmark, limits.backend))};
    std::vector<Variant> variants;
    for (const Configuration& config : configurationsOf(draft.experiment)) {
        Variant variant{draft, config};
        Names names(draft.experiment, config, limits);
        for (const Setting& setting : config)
            variant.values[setting.name] =
                static_cast<std::int64_t>(toDouble(names.number(setting.name).value()));
        if (std::ranges::count(variants, variant.values, &Variant::values) > 0)
            continue;
        variant.prepared = prepareRun(draft, {config}, compiler);
        variants.push_back(std::move(variant));
    }
    return variants;
}

std::uint64_t releaseQueues(const Compiler& compiler)
{
    try {
        return compiler.machine().call(ReleaseQueues{firstQueue}, {compiler.stop()});
    } catch (const Failure&) {
        return 0; // the first benchmark will say what is wrong with the machine
    }
}

} // namespace

Variants::Variants(const Compiler& compiler, const std::vector<const Benchmark*>& chosen)
    : m_compiler(compiler)
{
    for (const Benchmark* benchmark : chosen) {
        if (!benchmark->hasExperiment() || !whyUnsupported(*benchmark, compiler.device()).empty())
            continue;
        m_order.push_back(benchmark);
        m_tasks.emplace_back([benchmark](const Compiler& queue) { return build(*benchmark, queue); });
        m_built.push_back(m_tasks.back().get_future());
    }
    // An OpenCL compiler's process holds a context, and creating one stalls the kernels of all others.
    if (!factsOf(compiler.device()).has(DriverId::Role::Compiler) || m_tasks.size() < 2)
        return;
    m_next = 1; // the first is built in queue 0, which starts the device meanwhile
    const std::uint64_t queues =
        std::clamp<std::uint64_t>(releaseQueues(compiler) / 2, 1, std::min(maxQueues, m_tasks.size() - 1));
    for (int queue = firstQueue; m_queues.size() < queues; ++queue) {
        m_queues.emplace_back([this, queue] {
            for (std::size_t k = m_next++; k < m_tasks.size(); k = m_next++)
                m_tasks[k](m_compiler.inQueue(queue));
        });
    }
}

Variants::~Variants()
{
    if (m_queues.empty())
        return;
    m_next = m_tasks.size();
    m_queues.clear();
    releaseQueues(m_compiler);
}

std::vector<Variant> Variants::take(const Benchmark& benchmark)
{
    const auto index = static_cast<std::size_t>(std::ranges::find(m_order, &benchmark) - m_order.begin());
    if (index == 0 || m_queues.empty())
        m_tasks.at(index)(m_compiler);
    return m_built.at(index).get();
}

} // namespace ks
