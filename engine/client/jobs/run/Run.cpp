#include "engine/client/jobs/run/Run.h"

#include "engine/client/jobs/run/Confirmation.h"
#include "engine/client/jobs/run/Dispatch.h"
#include "engine/client/jobs/run/PeerOutputs.h"
#include "engine/client/machines/Machine.h"
#include "engine/common/base/Text.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/system/ThisProcess.h"
#include "engine/common/timing/Statistics.h"

#include <algorithm>

namespace ks {
namespace {

/// Runs the experiment on the second device, and expects each of its outputs.
void expectFrom(const Target& second, const Draft& draft, RunOptions options, Preparation& prepared,
                const std::stop_token& stop)
{
    options.against.reset();
    options.once = true;
    options.size = prepared.guesses.size;
    options.brief = false;
    const RunResult other = runExperiment(second, draft, options, stop);
    if (other.error)
        fail(other.error->cause, concat("on ", second.device.name, ", ", other.error->message),
             other.error->place);
    PeerOutputs outputs;
    for (const BufferResult& buffer : other.buffers) {
        if (buffer.writable)
            outputs.add(second, other, buffer, Oracle::SecondDevice, stop);
    }
    outputs.expectIn(prepared);
}

std::vector<RunResult> runAll(const Target& target, std::span<const Draft> drafts, const RunOptions& options,
                              const std::stop_token& stop, const RunObserver& observer)
{
    const Compiler compiler(target, stop);
    PreparationOptions preparing{
        .config = options.config, .size = options.size, .seed = options.seed, .timeout = options.timeout};
    const auto prepare = [&](std::size_t k) {
        Preparation prepared = prepareRun(drafts[k], preparing, compiler);
        if (!options.frame) // a trial would end the animation
            prepared = confirmGuesses(std::move(prepared), drafts[k], preparing, options.timeout, compiler);
        // Drafts that are compared get the sizes that were guessed for the first.
        preparing.size = preparing.size.scale > 0 ? preparing.size : prepared.guesses.size;
        prepared.spec.poison = options.poison;
        try {
            if (options.against && !prepared.result.error)
                expectFrom(*options.against, drafts[k], options, prepared, stop);
        } catch (const std::exception&) {
            setError(prepared.result, currentError());
        }
        return prepared;
    };
    if (observer.phase)
        observer.phase(Activity::Compiling);
    std::vector<Preparation> runs;
    for (std::size_t k = 0; k < drafts.size(); ++k)
        runs.push_back(prepare(k));
    Execute request = executeRequest(options);
    request.repeats *= drafts.size() > 1 ? 16 : 1; // a variant that is right by luck must not win
    return dispatch(std::move(runs), request, compiler, prepare, observer);
}

} // namespace

RunResult runExperiment(const Target& target, const Draft& draft, const RunOptions& options,
                        const std::stop_token& stop, const RunObserver& observer)
{
    return runAll(target, {&draft, 1}, options, stop, observer).at(0);
}

std::vector<RunResult> runInterleaved(const Target& target, const std::vector<Draft>& drafts,
                                      const RunOptions& options, const std::stop_token& stop)
{
    std::vector<RunResult> results = runAll(target, drafts, options, stop, {});
    for (std::size_t k = 1; k < results.size(); ++k) {
        if (!results[0].error && results[k].status == RunStatus::Ok)
            results[k].speedup = compareTimings(results[0].time, results[k].time, true);
    }
    return results;
}

std::vector<RunResult> runBesideBaseline(const Target& target, const Draft& baseline, const Draft& draft,
                                         const RunOptions& options, const std::stop_token& stop)
{
    std::vector<RunResult> pair = runInterleaved(target, {baseline, draft}, options, stop);
    if (const std::optional<Error>& error = pair[0].error; error && !pair[1].error)
        fail(error->cause, "in the baseline, " + error->message, error->place);
    if (pair[0].status == RunStatus::Mismatch)
        pair[1].warnings.emplace_back("the baseline gives wrong results");
    return pair;
}

void warmUp(const Target& target, const std::stop_token& stop)
{
    // Drivers cache by source, and only a source that is new starts their compiler.
    const BackendFacts& facts = factsOf(target.device);
    const std::string path = concat("/warm-up", facts.fileTypes[0].extension);
    Draft draft{{.sources = {path}},
                {{path, concat(facts.kernelQualifier, " void warm_up_", randomSeed(), "() {}")}}};
    draft.experiment.launches = {{.global = {{"1"}}}};
    const Compiler compiler(target, stop);
    const auto prepare = [&](std::size_t) { return prepareRun(draft, {}, compiler); };
    // Running it also starts the timer and the back end of the compiler.
    if (!target.device.address.onlyCompiles())
        dispatch({prepare(0)}, {.rule = {0.001}, .brief = true}, compiler, prepare);
    else
        prepare(0);
}

} // namespace ks
