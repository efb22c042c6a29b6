#include "engine/client/arguments/Guess.h"

#include "engine/client/arguments/GuessWriter.h"
#include "engine/common/base/Text.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/plan/BufferSpec.h"
#include "engine/common/source/Tokens.h"

#include <algorithm>

namespace ks {
namespace {

/// Whether the source may need something of its launch that the experiment does not state.
bool mayNeedLaunchKeys(const LaunchSpec& launch, const syntax::SourceSet& sources)
{
    return std::ranges::any_of(sources.files, [&](const auto& file) {
        const std::string& text = file.second;
        return (!launch.shared &&
                (contains(text, "extern __shared__") || contains(text, "__shared__ extern") ||
                 contains(text, "extern volatile __shared__"))) ||
               (!launch.cooperative && mentions(text, "this_grid"));
    });
}

guessing::InferenceOptions optionsFor(const guessing::TraceSubject& subject, const syntax::SourceSet& sources,
                                      const DeviceLimits& limits)
{
    std::map<std::string, std::int64_t> constants;
    if (const syntax::Function* function = definitionOf(subject)) {
        for (const auto& [name, text] : guessing::templateArguments(subject.kernel, *function)) {
            if (const syntax::Code value = syntax::parseExpression(text);
                value.kind == syntax::Code::Kind::Integer)
                constants[name] = value.value;
        }
    }
    guessing::InferenceOptions options{
        syntax::findHostLaunch(sources, guessing::functionName(subject.kernel), constants)};
    if (options.host.arguments.size() != subject.kernel.parameters.size())
        options.host.arguments.assign(subject.kernel.parameters.size(), std::nullopt);
    for (const std::uint64_t limit : {limits.maxGroupSize, subject.kernel.resources.maxGroupSize,
                                      static_cast<std::uint64_t>(options.host.maxThreads.value_or(0))}) {
        if (limit > 0 && limit < static_cast<std::uint64_t>(options.maxGroupItems))
            options.maxGroupItems = static_cast<std::int64_t>(limit);
    }
    return options;
}

class LaunchGuesser {
public:
    LaunchGuesser(RunSpec& run, const DeviceLimits& limits, const ProblemSize& size, Guesses& guesses)
        : m_run(run), m_limits(limits), m_size(size), m_guesses(guesses)
    {
    }

    void guess(LaunchSpec& launch, const Kernel& kernel, const GuessSource& source, const std::string& path)
    {
        Experiment& experiment = m_run.experiment;
        m_guesses.launches.emplace_back();
        std::vector<Parameter> missing;
        std::ranges::copy_if(kernel.parameters, std::back_inserter(missing), [&](const Parameter& parameter) {
            return isMissing(experiment, launch, parameter);
        });
        const bool lacksSize = launch.global.empty() && launch.grid.empty();
        // On the command line, a buffer with a stated size still gets contents.
        const bool lacksContents = experiment.path.empty() && !source.files.files.empty() &&
                                   std::ranges::any_of(kernel.parameters, [&](const Parameter& parameter) {
                                       return lacksFill(launch, parameter);
                                   });
        if (missing.empty() && !lacksSize && !lacksContents && !mayNeedLaunchKeys(launch, source.files))
            return;

        const auto index = source.files.files.empty() ? nullptr : syntax::SourceIndex::of(source.files);
        const guessing::TraceSubject subject{
            kernel, index.get(), missing.empty() ? std::span<const Variable>() : source.constants};
        guessing::InferenceOptions options = optionsFor(subject, source.files, m_limits);
        options.size = m_size;
        const Experiment before = experiment;
        guessing::StatedValues stated(before, m_run.config, launch, m_limits);
        const bool lacksBuffers = std::ranges::any_of(
            missing, [](const Parameter& parameter) { return parameter.kind != Parameter::Kind::Local; });
        const auto sizing = bufferThatSizesLaunch(subject, stated, !lacksBuffers);
        if (sizing)
            launchOver(*sizing, launch, path);
        options.choosesGroup = (lacksSize && !sizing) || lacksBuffers;
        guessing::Inference inference = infer(subject, stated, options);
        // An experiment that needs nothing but its size keeps the group that the device chooses.
        if (missing.empty() && (!lacksSize || sizing) && inference.sharedBytes.empty())
            inference.local.clear();
        if (!definitionOf(subject))
            doubtAll(missing, source.files.files.empty() ? "a binary does not show how it is used"
                              : index                    ? "the kernel's source could not be read"
                                      : "arguments could not be inferred, because libclang is not installed "
                                        "(Debian: libclang1)");

        GuessWriter writer(experiment, launch, inference, m_guesses);
        writer.writeHelpers();
        for (std::size_t k = 0; k < kernel.parameters.size(); ++k)
            writer.writeArgument(kernel.parameters[k], options.host.arguments[k]);
        writeConstants(writer, inference, source);
        writer.writeLaunch(path, factsOf(m_limits.backend).countsBlocks);
        m_guesses.work += inference.work;
        m_guesses.size.scale = std::max(m_guesses.size.scale, inference.size.scale);
        m_guesses.size.values.merge(inference.size.values);
    }

private:
    void launchOver(const std::string& buffer, LaunchSpec& launch, const std::string& path)
    {
        launch.global = {{buffer + ".count", {.key = path + ".global"}}};
        putSetting(m_guesses.launches.back(), "global", launch.global[0]);
        m_guesses.reasons[path + ".global"] = concat("one work-item for each element of '", buffer, "'");
    }

    bool lacksFill(const LaunchSpec& launch, const Parameter& parameter) const
    {
        const Setting* entry = namedEntry(m_run.experiment, boundValue(launch, parameter));
        const Value::Table* keys = entry ? entry->value.table() : nullptr;
        return (parameter.kind == Parameter::Kind::Buffer || parameter.kind == Parameter::Kind::Image) &&
               keys && !findSetting(*keys, "fill") && !findSetting(*keys, "file") &&
               !findSetting(*keys, "scratch");
    }

    void doubtAll(const std::vector<Parameter>& missing, const std::string& reason)
    {
        for (const Parameter& parameter : missing)
            m_guesses.unresolved.push_back({parameter.name, reason});
    }

    void writeConstants(GuessWriter& writer, const guessing::Inference& inference, const GuessSource& source)
    {
        for (const Variable& variable : source.constants) {
            const std::string& name = variable.parameter.name;
            if (std::ranges::count(inference.variables, name, &Parameter::name) == 0 ||
                findSetting(m_run.experiment.args, name))
                continue;
            writer.writeArgument({name,
                                  variable.count > 0 ? Parameter::Kind::Buffer : Parameter::Kind::Scalar,
                                  variable.parameter.type, true});
            m_guesses.reasons.emplace(name, "a constant that the host would set");
            m_run.variables.push_back(variable);
        }
    }

    RunSpec& m_run;
    const DeviceLimits& m_limits;
    const ProblemSize& m_size;
    Guesses& m_guesses;
};

} // namespace

Guesses guessMissing(RunSpec& run, const std::map<std::string, GuessSource>& sources,
                     const DeviceLimits& limits, const ProblemSize& size)
{
    Guesses guesses;
    LaunchGuesser guesser(run, limits, size, guesses);
    for (std::size_t k = 0; k < run.launches.size(); ++k)
        guesser.guess(run.experiment.launches.at(k), run.launches[k].kernel,
                      sources.at(run.launches[k].program), concat("launch.", k));
    for (std::size_t k = 0; k < run.references.size(); ++k)
        guesser.guess(run.experiment.references.at(k), run.references[k].kernel,
                      sources.at(run.references[k].program), concat("reference.", k));
    return guesses;
}

Value::Table Guesses::listed() const
{
    Value::Table all = args;
    for (const Value::Table& keys : launches) {
        for (const auto& [key, value] : keys)
            putSetting(all, findSetting(args, key) ? "launch." + key : key, value);
    }
    return all;
}

bool isLaunchKey(const Setting& guess)
{
    return !guess.value.place.key.starts_with("args.");
}

} // namespace ks
