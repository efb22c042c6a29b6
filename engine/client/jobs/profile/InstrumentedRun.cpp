#include "engine/client/jobs/profile/InstrumentedRun.h"

#include "engine/client/instrument/Instrumentation.h"
#include "engine/client/jobs/run/Confirmation.h"
#include "engine/client/jobs/run/Dispatch.h"
#include "engine/client/machines/Buffers.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "engine/common/plan/BufferSpec.h"
#include "engine/common/source/BuildLog.h"

#include <algorithm>
#include <cstring>

namespace ks {
namespace {

constexpr const char *logName = "ks_log", *settingsName = "ks_settings";

Parameter wordsParameter(const char* name, bool readOnly)
{
    return {name, Parameter::Kind::Buffer, scalarType(Scalar::UInt64), readOnly};
}

std::pair<LaunchSpec, Kernel> selectLaunch(std::size_t launch, const std::vector<std::string>& buffers)
{
    LaunchSpec spec{.global = {{"1"}}, .local = {{"1"}}, .args = {{"ks_launch", {concat(launch)}}}};
    Kernel kernel{"ks_select",
                  "ks_select",
                  {wordsParameter(logName, false),
                   wordsParameter(settingsName, true),
                   {"ks_launch", Parameter::Kind::Scalar, scalarType(Scalar::UInt32)}}};
    for (const std::string& name : buffers)
        kernel.parameters.push_back({name, Parameter::Kind::Buffer, {}, true});
    return {spec, kernel};
}

/// The symbol of a kernel with internal linkage may depend on the program's text.
std::string symbolIn(const Build& build, const BuiltProgram& plain, const Kernel& kernel)
{
    const std::vector<std::string>& instances = plain.program.instances;
    if (const auto instance = std::ranges::find(instances, kernel.name);
        instance != instances.end() && build.instanceSymbols.size() == instances.size())
        return build.instanceSymbols[static_cast<std::size_t>(instance - instances.begin())];
    const auto named = std::ranges::find(build.kernels, kernel.name, &Kernel::name);
    return std::ranges::count(build.kernels, kernel.symbol, &Kernel::symbol) > 0 ||
                   named == build.kernels.end()
               ? kernel.symbol
               : named->symbol;
}

/// A batch runs each kernel of a file that chooses none, and names it in the result's configuration.
Draft withChosenKernel(Draft draft, const RunResult& plain)
{
    if (const Value* kernel = findSetting(plain.config, "kernel"); kernel && kernel->text()) {
        draft.experiment.launches.resize(1);
        draft.experiment.launches[0].kernel = *kernel->text();
    }
    return draft;
}

std::string differenceIn(const RunResult& result)
{
    std::vector<std::string> parts;
    for (const BufferResult& buffer : result.buffers) {
        if (buffer.verdict && buffer.verdict->oracle == Oracle::Reference && buffer.verdict->mismatches > 0)
            parts.push_back(concat(counted(buffer.verdict->mismatches, "value"), " of '", buffer.name,
                                   "', by up to ", significantText(buffer.verdict->worstAbsolute)));
    }
    return join(parts, ", and in ");
}

} // namespace

InstrumentedRun::InstrumentedRun(const Target& target, const Draft& draft, const RunOptions& options,
                                 const RunResult& plain, const std::stop_token& stop)
    : m_compiler(target, stop),
      m_draft(withChosenKernel(draft, plain)),
      m_options(options),
      m_plain(plain),
      m_prepared(prepare())
{
    if (m_prepared.result.error)
        throw Failure(*m_prepared.result.error);
    if (plain.launches.size() != m_prepared.spec.launches.size())
        fail(Cause::Usage, "the plain run did not get as far as its launches");
    for (const LaunchSpec& launch : m_prepared.spec.experiment.launches) {
        if (contains(tomlText({Value::List{{launch.global}, {launch.local}, {launch.grid}, {launch.block}}}),
                     "iteration"))
            fail(Cause::Usage, "the size of a launch changes from pass to pass", launch.place);
    }
}

Preparation InstrumentedRun::prepare() const
{
    PreparationOptions preparing{.config = m_plain.config,
                                 .size = m_options.size,
                                 .seed = m_options.seed,
                                 .timeout = m_options.timeout};
    std::erase_if(preparing.config, [](const Setting& setting) { return setting.name == "kernel"; });
    return confirmGuesses(prepareRun(m_draft, preparing, m_compiler), m_draft, preparing, m_options.timeout,
                          m_compiler);
}

std::vector<Kernel> InstrumentedRun::kernels() const
{
    std::vector<Kernel> kernels;
    for (const BuiltKernel& launch : m_prepared.spec.launches)
        kernels.push_back(launch.kernel);
    return kernels;
}

/// The plain launches become the references, so the worker compares the outputs where they are.
Preparation InstrumentedRun::instrumented(Preparation prepared, const LogRequest& request) const
{
    Program program = request.program;
    const auto build = m_compiler.compile(program);
    if (!build->succeeded)
        fail(Cause::Usage, concat("with probes it does not compile: ", trimmed(build->log).substr(0, 1000)));
    RunSpec& spec = prepared.spec;
    Experiment& experiment = spec.experiment;
    const Backend backend = m_compiler.site().limits.backend;
    dropExpectations(spec, backend);
    // The plain run has shown how many passes there are, which spares reading a condition after each.
    if (experiment.loop && experiment.loop->condition && !m_plain.error) {
        experiment.loop->count = Value{concat(m_plain.launches.at(0).passes)};
        experiment.loop->condition.reset();
    }
    const std::vector<LaunchSpec> launches = std::exchange(experiment.launches, {});
    const std::vector<BuiltKernel> kernels = std::exchange(spec.launches, {});
    if (request.comparesOutputs && std::ranges::any_of(m_plain.buffers, &BufferResult::writable)) {
        experiment.references = launches;
        spec.references = kernels;
    }
    for (std::size_t k = 0; k < launches.size(); ++k) {
        const auto [selecting, selector] = selectLaunch(k, request.buffers);
        experiment.launches.insert(experiment.launches.end(), {selecting, launches[k]});
        LaunchSpec& launch = experiment.launches.back();
        const bool choosesGroup = launch.local.empty() && launch.block.empty();
        for (std::size_t axis = 0; choosesGroup && axis < m_plain.launches[k].local.size(); ++axis)
            launch.local.push_back({concat(m_plain.launches[k].local[axis])});
        Kernel kernel = kernels[k].kernel;
        kernel.symbol = symbolIn(*build, prepared.program, kernel);
        if (instrumentationOf(backend).passesLog)
            kernel.parameters.insert(kernel.parameters.begin(), wordsParameter(logName, false));
        spec.launches.insert(spec.launches.end(), {{program.key, selector}, {program.key, kernel}});
    }
    for (Variable variable : std::vector(spec.variables)) {
        if (std::exchange(variable.program, program.key) == prepared.program.key)
            spec.variables.push_back(std::move(variable));
    }
    experiment.args.push_back({logName, {Value::Table{{"count", {concat(request.logWords)}}}}});
    experiment.args.push_back({settingsName, {Value::Table{{"fill", {request.settings}}}}});
    return prepared;
}

LoggedRun InstrumentedRun::execute(const LogRequest& request) const
{
    const auto again = [&](std::size_t) { return instrumented(prepare(), request); };
    const RunResult result = dispatch({instrumented(m_prepared, request)},
                                      {.timeout = 3 * m_options.timeout, .once = true}, m_compiler, again)
                                 .at(0);
    if (result.error)
        throw Failure(*result.error);
    const Bytes bytes = readWholeBuffer(m_compiler.machine(), result, logName, m_compiler.stop());
    codec::expectShape(bytes.size() == request.logWords * sizeof(std::uint64_t));
    LoggedRun logged{std::vector<std::uint64_t>(request.logWords), false, differenceIn(result)};
    std::memcpy(logged.log.data(), bytes.data(), bytes.size());
    logged.compared = std::ranges::any_of(result.buffers, [](const BufferResult& buffer) {
        return buffer.verdict && buffer.verdict->oracle == Oracle::Reference;
    });
    return logged;
}

} // namespace ks
