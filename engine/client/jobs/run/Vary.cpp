#include "engine/client/jobs/run/Vary.h"

#include "engine/client/jobs/run/VaryPattern.h"
#include "engine/common/base/Text.h"
#include "engine/common/plan/Names.h"
#include "engine/common/plan/VerdictText.h"

#include <algorithm>

namespace ks {
namespace {

constexpr int maxTimeouts = 2, maxRefinements = 8;

std::int64_t statedSize(const std::string& name, Experiment experiment, const RunResult& stated,
                        const Device& device)
{
    for (const Setting& guess : stated.guessed) {
        if (!findSetting(experiment.args, guess.name))
            experiment.args.push_back(guess);
    }
    Names names(experiment, stated.config, limitsOf(device));
    const Value* value = names.stated(name);
    if (!value)
        fail(Cause::Usage,
             concat("there is no '", name, "' to vary", didYouMean(name, names.scope().knownNames())));
    const std::optional<Number> number = value->text() ? names.number(name) : std::nullopt;
    if (!number || !std::holds_alternative<std::int64_t>(*number) || toDouble(*number) > 0x1p53)
        fail(Cause::Usage, concat("only a whole number can be varied, and '", name, "' is none"),
             value->place);
    return std::get<std::int64_t>(*number);
}

class Varier {
public:
    Varier(const Target& target, const Draft& draft, const RunOptions& options, const std::stop_token& stop,
           const std::string& name)
        : m_target(target), m_draft(draft), m_options(options), m_stop(stop), m_name(name)
    {
    }

    Variation vary(const RunResult& stated)
    {
        const std::int64_t size = statedSize(m_name, m_draft.experiment, stated, m_target.device);
        std::set<std::int64_t> sizes = awkwardSizes(size, stated.launches);
        for (int round = 0; round <= maxRefinements && !sizes.empty();
             ++round, sizes = confirmingSizes(m_trials)) {
            for (const std::int64_t value : sizes)
                tryOut(value, 0);
        }
        tryPoisoned();
        for (const std::uint64_t seed : {1U, 2U})
            tryOut(size, seed);
        if (const auto odd = std::ranges::find_if(m_trials,
                                                  [](const Trial& trial) {
                                                      return trial.value > 7 && trial.value % 2 == 1 &&
                                                             trial.status == RunStatus::Ok;
                                                  });
            odd != m_trials.end())
            tryOut(odd->value, 3);
        std::ranges::stable_sort(m_trials, {}, &Trial::value);
        return {m_name, describePattern(m_name, m_trials, m_verified),
                std::ranges::none_of(m_trials, hasFailed), m_trials};
    }

private:
    RunResult run(std::int64_t value, std::uint64_t seed, bool poison) const
    {
        Draft draft = m_draft;
        RunOptions options = m_options;
        const Value text{concat(value), {.key = "--vary " + m_name}};
        Experiment& experiment = draft.experiment;
        putSetting(findSetting(experiment.defines, m_name) ? experiment.defines
                   : findSetting(experiment.sweep, m_name) || findSetting(experiment.tunables, m_name)
                       ? options.config
                       : experiment.args,
                   m_name, text);
        options.seed += seed;
        options.poison = poison;
        RunResult result = runExperiment(m_target, draft, options, m_stop);
        if (result.status == RunStatus::DriverError && !poison)
            throw Failure(*result.error);
        return result;
    }

    void tryOut(std::int64_t value, std::uint64_t seed)
    {
        if (std::ranges::count(m_trials, RunStatus::Timeout, &Trial::status) >= maxTimeouts ||
            m_stop.stop_requested())
            return;
        const RunResult result = run(value, seed, false);
        m_verified = m_verified || isVerified(result);
        m_trials.push_back({value, seed,
                            result.status == RunStatus::BuildError ? RunStatus::Refused : result.status,
                            failureText(result)});
    }

    /// Outputs start as zeros, which hides a value that was to be zero and is never written. But a kernel may
    /// also count on those zeros, as a histogram does: then poison spoils values that it did write.
    void tryPoisoned()
    {
        std::vector<std::pair<Trial*, BufferResult>> unwritten;
        std::set<std::string> accumulators;
        for (auto trial = m_trials.rbegin(); trial != m_trials.rend(); ++trial) {
            if (trial->status != RunStatus::Ok)
                continue;
            const RunResult result = run(trial->value, 0, true);
            if (result.error)
                return;
            for (const BufferResult& buffer : result.buffers) {
                if (buffer.verdict && buffer.verdict->mismatches > buffer.verdict->poisoned)
                    accumulators.insert(buffer.name);
                else if (buffer.verdict && buffer.verdict->poisoned > 0)
                    unwritten.emplace_back(&*trial, buffer);
            }
        }
        for (const auto& [trial, buffer] : unwritten) {
            if (accumulators.contains(buffer.name))
                continue;
            trial->status = RunStatus::Mismatch;
            trial->message =
                concat("the kernel never writes ", counted(buffer.verdict->poisoned, "value"), " of '",
                       buffer.name, "', the first at ", buffer.verdict->first.at(0).index,
                       "; if it may count on zeros there, give the buffer fill = 0");
        }
    }

    const Target& m_target;
    const Draft& m_draft;
    const RunOptions& m_options;
    const std::stop_token& m_stop;
    const std::string& m_name;
    std::vector<Trial> m_trials;
    bool m_verified = false;
};

} // namespace

std::vector<Variation> varySizes(const Target& target, const Draft& draft, const RunOptions& options,
                                 const std::stop_token& stop, const RunObserver& observer)
{
    if (options.vary.empty())
        return {};
    if (observer.phase)
        observer.phase(Activity::Varying);
    RunOptions plain = options;
    plain.once = plain.brief = true;
    const RunResult stated = runExperiment(target, draft, plain, stop);
    std::vector<Variation> variations;
    for (const std::string& name : stated.launches.empty() || stated.status == RunStatus::Timeout
                                       ? std::vector<std::string>()
                                       : options.vary)
        variations.push_back(Varier(target, draft, plain, stop, name).vary(stated));
    return stop.stop_requested() ? std::vector<Variation>() : variations;
}

void addVariations(RunResult& result, std::vector<Variation> variations)
{
    result.variations = std::move(variations);
    if (result.status == RunStatus::Ok && !std::ranges::all_of(result.variations, &Variation::holds)) {
        result.status = RunStatus::Mismatch;
        result.speedup.reset();
    }
}

} // namespace ks
