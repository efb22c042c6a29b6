#include "engine/client/jobs/run/Preparation.h"

#include "engine/client/arguments/Binding.h"
#include "engine/client/catalog/BenchResult.h"
#include "engine/client/catalog/Requirement.h"
#include "engine/client/compile/ComputedIncludes.h"
#include "engine/client/experiment/ExperimentFile.h"
#include "engine/client/jobs/run/DataFiles.h"
#include "engine/client/jobs/run/PythonReference.h"
#include "engine/client/machines/Machine.h"
#include "engine/client/machines/ReplyValidation.h"
#include "engine/client/syntax/SourceIndex.h"
#include "engine/common/base/Clock.h"
#include "engine/common/base/Text.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/device/DeviceFacts.h"
#include "engine/common/device/TheoreticalPeaks.h"
#include "engine/common/plan/BufferSpec.h"
#include "engine/common/plan/Configurations.h"
#include "engine/common/source/Tokens.h"

#include <algorithm>
#include <thread>

namespace ks {
namespace {

std::string kernelName(const LaunchSpec& launch, Names& names)
{
    return expandBraces(launch.kernel, names, launch.place);
}

bool usesTensorCores(std::string_view source)
{
    return contains(source, "mma_sync") || contains(source, "mma.sync") || contains(source, "mma_async");
}

class Preparer {
public:
    Preparer(const Draft& draft, const PreparationOptions& options, const Compiler& compiler,
             Preparation& prepared)
        : m_draft(draft),
          m_options(options),
          m_compiler(compiler),
          m_prepared(prepared),
          m_result(prepared.result),
          m_spec(prepared.spec)
    {
    }

    void prepare()
    {
        describeDevice();
        m_spec.experiment = m_draft.experiment;
        m_spec.seed = m_options.seed;
        Experiment& experiment = m_spec.experiment;
        m_result.config = m_spec.config = completed(experiment, m_options.config);
        if (experiment.launches.empty())
            experiment.launches.emplace_back();
        const bool compilesOnly = m_compiler.site().address.onlyCompiles();
        if (const std::string unmet =
                compilesOnly ? "" : unmetRequirement(m_compiler.device(), experiment.requirement);
            !unmet.empty())
            fail(Cause::NoDevice, concat("the device '", m_compiler.device().name, "' is unfit: ", unmet),
                 {experiment.path, 0, 0, "requires"});

        // Guessing will need libclang, which can load while the compiler works.
        const std::jthread loading =
            experiment.args.empty() ? std::jthread(syntax::SourceIndex::preload) : std::jthread();
        const Stopwatch compiling;
        Names names(m_draft.experiment, m_spec.config, m_compiler.site().limits);
        build(m_prepared.program, ownBuildOrder(experiment, names), names);
        for (const LaunchSpec& launch : experiment.launches)
            m_spec.launches.push_back(bind(m_prepared.program, launch, names));
        restoreStructs();
        std::string sources = m_prepared.program.source.text;
        for (const LaunchSpec& reference : experiment.references) {
            BuiltProgram own;
            if (!reference.sources.empty())
                build(own, {reference.sources, {kernelName(reference, names)}, {}, true}, names);
            m_spec.references.push_back(
                bind(reference.sources.empty() ? m_prepared.program : own, reference, names));
            sources += own.source.text;
        }
        m_result.overheads.compile = compiling.nanoseconds();

        if (factsOf(m_compiler.device()).hasTensorCores && usesTensorCores(m_prepared.program.source.text) &&
            peakOf("tensor-fp16") > 0)
            m_result.peakFlops = peakOf("tensor-fp16");

        liftBuffers(m_spec);
        const std::vector<Setting> unused = unusedEntries(m_spec); // before a guess mentions one by chance
        guess();
        chooseImageFormats(m_spec, sources);
        const std::string script = experiment.python.empty() ? "" : pythonScriptOf(m_draft);
        for (const Setting& entry : unused) {
            if (!mentions(script, entry.name))
                objectTo(entry);
        }
        if (m_options.readsFiles)
            readFiles();
        if (m_options.readsFiles && !experiment.python.empty())
            applyPythonReference(m_prepared, m_draft, m_options.timeout, m_compiler);
    }

private:
    /// What that benchmark measured, or else its theoretical peak; 0 if neither is known.
    double peakOf(std::string_view benchmark) const
    {
        const Device& device = m_compiler.device();
        return measuredPeak(device, {benchmark})
            .value_or(theoreticalPeakOf(*findBenchmark(benchmark), device).value_or(0));
    }

    void describeDevice()
    {
        const Device& device = m_compiler.device();
        m_result.deviceId = device.id;
        m_result.deviceName = device.name;
        m_result.machine = m_compiler.machine().launcher();
        m_result.backend = factsOf(device).key;
        m_result.driver = driverVersion(device);
        m_result.peakBytes = measuredPeak(device, {"memory-read", "memory-write", "memory-copy"})
                                 .value_or(theoreticalBandwidth(device).value_or(0));
        m_result.peakFlops = peakOf("fp32");
        if (device.type == DeviceType::Simulator)
            m_result.warnings.emplace_back(
                "the device is a simulator, whose times say nothing of real hardware");
    }

    void build(BuiltProgram& built, BuildOrder order, Names& names)
    {
        order.architecture = m_options.architecture;
        built = buildProgram(m_draft, order, names, m_compiler);
        m_result.compiler = m_result.compiler.empty() ? built.compiler : m_result.compiler;
        m_result.diagnostics.insert(m_result.diagnostics.end(), built.diagnostics.begin(),
                                    built.diagnostics.end());
        auto sources = m_result.sources ? *m_result.sources : std::map<std::string, std::string>();
        sources.insert(built.source.texts.begin(), built.source.texts.end());
        m_result.sources = std::make_shared<decltype(sources)>(std::move(sources));
        for (const Setting& macro : built.guessedMacros)
            putSetting(m_result.guessedMacros, macro.name, macro.value);
        std::ranges::copy(built.unresolved, std::back_inserter(m_result.unresolved));
        if (!built.succeeded) {
            const Diagnostic& first =
                *std::ranges::find(built.diagnostics, Severity::Error, &Diagnostic::severity);
            fail(Cause::Build, first.message, first.place);
        }
        std::ranges::copy_if(built.variables, std::back_inserter(m_spec.variables),
                             [&](const Variable& variable) { return names.stated(variable.parameter.name); });
        noteSource(built);
    }

    void restoreStructs()
    {
        const auto restore = [this](const Parameter& parameter, const Value& name) {
            if (parameter.type.form == Type::Form::Struct && name.text())
                takeAsStruct(m_spec.experiment, *name.text());
        };
        for (std::size_t k = 0; k < m_spec.launches.size(); ++k) {
            for (const Parameter& parameter : m_spec.launches[k].kernel.parameters)
                restore(parameter, boundValue(m_spec.experiment.launches.at(k), parameter));
        }
        for (const Variable& variable : m_spec.variables)
            restore(variable.parameter, {variable.parameter.name});
    }

    void noteSource(const BuiltProgram& built)
    {
        GuessSource& source = m_sources[built.key];
        if (built.source.text.empty())
            return;
        source.files = sourceSetOf(built.program);
        std::ranges::copy_if(
            built.variables, std::back_inserter(source.constants),
            [&](const Variable& variable) { return built.constants.contains(variable.parameter.name); });
    }

    void guess()
    {
        m_prepared.guesses = guessMissing(m_spec, m_sources, m_compiler.site().limits, m_options.size);
        m_result.guessed = m_prepared.guesses.listed();
        std::map<std::string, std::vector<std::string>> byReason;
        for (const Doubt& doubt : m_prepared.guesses.unresolved) {
            m_result.unresolved.push_back(doubt.name);
            byReason[doubt.reason].push_back(doubt.name);
        }
        for (const auto& [reason, names] : byReason)
            m_result.warnings.push_back(
                concat('\'', join(names, "', '"), "' could not be worked out: ", reason));
    }

    BuiltKernel bind(const BuiltProgram& built, const LaunchSpec& launch, Names& names) const
    {
        const Place place = launch.place.file.empty() ? Place{built.source.files.at(0)} : launch.place;
        const std::string name = kernelToChoose(built, kernelName(launch, names), place);
        const Experiment& experiment = m_draft.experiment;
        if (name.empty() && built.ownKernels.size() > 1) {
            if (experiment.launches.size() <= 1 && experiment.references.empty() &&
                (experiment.path.empty() || experiment.args.empty()))
                m_result.kernelChoices = built.ownKernels;
            fail(Cause::Usage,
                 concat("there are ", built.ownKernels.size(),
                        " kernels; choose one as the launch's `kernel` (--kernel on the command line): ",
                        join(built.ownKernels, ", ")),
                 place);
        }
        Kernel kernel = chooseKernel(built.kernels, name, place);
        kernel.occupancy.clear();
        if (!built.named)
            nameByPosition(kernel, launch, m_spec.experiment);
        return {built.key, std::move(kernel)};
    }

    /// A name that nothing uses is an error where it is plainly a misspelt parameter, and else a warning.
    void objectTo(const Setting& entry)
    {
        std::vector<std::string> guessed;
        for (const Setting& guess : m_result.guessed) {
            if (!findSetting(m_draft.experiment.args, guess.name) && !isLaunchKey(guess))
                guessed.push_back(guess.name);
        }
        const auto takes = [&](const Kernel& kernel) {
            return std::ranges::count(kernel.parameters, entry.name, &Parameter::name) > 0;
        };
        if (std::ranges::any_of(m_prepared.program.kernels, takes))
            return;
        const std::string hint = didYouMean(entry.name, guessed);
        const Error error{Cause::Usage,
                          concat("no kernel takes '", entry.name, "' and no expression uses it", hint),
                          entry.value.place};
        if (!hint.empty() || entry.value.place.line == 0)
            throw Failure(error);
        m_result.warnings.push_back(describe(error));
    }

    void readFiles()
    {
        for (const BufferSpec& buffer : findBuffers(m_spec, m_compiler.site().limits.backend)) {
            attachDataFiles(m_prepared, buffer, m_draft.experiment, m_compiler);
            if (buffer.writable && buffer.type.scalar == Scalar::Double)
                m_result.peakFlops = peakOf("fp64");
        }
    }

    const Draft& m_draft;
    const PreparationOptions& m_options;
    const Compiler& m_compiler;
    Preparation& m_prepared;
    RunResult& m_result;
    RunSpec& m_spec;
    std::map<std::string, GuessSource> m_sources; ///< By the program's key.
};

} // namespace

Preparation prepareRun(const Draft& draft, const PreparationOptions& options, const Compiler& compiler)
{
    Preparation prepared;
    try {
        Preparer(draft, options, compiler, prepared).prepare();
    } catch (const std::exception&) {
        setError(prepared.result, currentError());
    }
    // Only the location of a build error comes from the worker.
    if (const std::optional<Error> error = prepared.result.error; compiler.machine().isRemote()) {
        confinePlaces(prepared.result, draft.experiment, prepared.program.source.files);
        if (error && error->cause != Cause::Build)
            prepared.result.error = error;
    }
    return prepared;
}

BuildOrder ownBuildOrder(const Experiment& experiment, Names& names)
{
    BuildOrder order{experiment.sources};
    for (const std::vector<LaunchSpec>* launches : {&experiment.launches, &experiment.references}) {
        for (const LaunchSpec& launch : *launches) {
            if (launch.sources.empty())
                order.kernels.push_back(kernelName(launch, names));
        }
    }
    return order;
}

void dropExpectations(RunSpec& spec, Backend backend)
{
    Experiment& experiment = spec.experiment;
    experiment.checks.clear();
    experiment.references.clear();
    spec.references.clear();
    for (const BufferSpec& buffer : findBuffers(spec, backend)) {
        if (!buffer.count && !buffer.shape)
            continue; // what is expected may give its size
        auto& keys = std::get<Value::Table>(
            std::ranges::find(experiment.args, buffer.name, &Setting::name)->value.content);
        std::erase_if(keys, [](const Setting& key) { return key.name.starts_with("expect"); });
    }
}

void setError(RunResult& result, const Error& error)
{
    result.error = error;
    result.status = statusOf(error.cause);
}

} // namespace ks
