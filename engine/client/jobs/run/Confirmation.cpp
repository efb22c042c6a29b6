#include "engine/client/jobs/run/Confirmation.h"

#include "engine/client/jobs/run/Dispatch.h"
#include "engine/common/base/Hash.h"
#include "engine/common/base/Memo.h"
#include "engine/common/base/Text.h"

#include <algorithm>

namespace ks {
namespace {

constexpr double longestRun = 1.5;   ///< Seconds.
constexpr double largestTrial = 3e7; ///< Operations.
constexpr std::int64_t smallestTrial = 32;

struct TrialVerdict {
    std::int64_t scale = 0; ///< 0 if the sizes stand.
    std::string warning;
};

class Trials {
public:
    Trials(const Draft& draft, const PreparationOptions& options, double timeout, const Compiler& compiler)
        : m_draft(draft), m_options(options), m_timeout(timeout), m_compiler(compiler)
    {
    }

    Preparation prepare(std::int64_t scale) const
    {
        PreparationOptions options = m_options;
        options.size = {scale};
        return prepareRun(m_draft, options, m_compiler);
    }

    /// Grows the trial until the time of the full size can be foreseen to be short, or that of the next is
    /// not.
    TrialVerdict judge(const Guesses& full) const
    {
        const double allowed = std::min(longestRun, m_timeout / 4);
        std::int64_t scale = std::max(full.size.scale / 8, std::min(full.size.scale / 2, smallestTrial));
        Preparation trial = prepare(scale);
        while (trial.guesses.work > largestTrial && scale / 4 >= smallestTrial)
            trial = prepare(scale /= 4);
        while (trial.guesses.work < full.work) {
            const double work = trial.guesses.work;
            const auto again = [&](std::size_t) { return prepare(scale); };
            const RunResult result =
                dispatch({std::move(trial)}, {.timeout = m_timeout, .once = true, .brief = true}, m_compiler,
                         again)
                    .at(0);
            if (result.status == RunStatus::Timeout)
                return {std::max<std::int64_t>(scale / 8, 2)};
            if (result.status == RunStatus::Fault)
                return {0, concat("with the guessed sizes at ", scale,
                                  ", a trial run failed, so they may be tied together wrongly")};
            const double pace = result.time.median * 1e-9 / std::max(work, 1.0);
            if (result.error || !(pace * full.work > allowed))
                break;
            trial = prepare(2 * scale);
            if (pace * trial.guesses.work > allowed)
                return {scale};
            scale *= 2;
        }
        return {};
    }

private:
    const Draft& m_draft;
    const PreparationOptions& m_options;
    double m_timeout;
    const Compiler& m_compiler;
};

} // namespace

Preparation confirmGuesses(Preparation prepared, const Draft& draft, PreparationOptions options,
                           double timeout, const Compiler& compiler)
{
    static Memo<TrialVerdict> known(256);
    const RunResult& result = prepared.result;
    if (result.error || prepared.guesses.size.scale < 4 || options.size.scale > 0)
        return prepared;
    std::string key =
        concat(result.machine, result.deviceId, ' ', timeout, tomlText({prepared.spec.experiment.args}),
               tomlText({result.guessed}), describe(result.config));
    for (const BuiltKernel& launch : prepared.spec.launches)
        key += ' ' + launch.kernel.name;
    const Trials trials(draft, options, timeout, compiler);
    const auto remembered = known.find(key = contentHash(key));
    const TrialVerdict verdict = remembered ? *remembered : trials.judge(prepared.guesses);
    if (!compiler.stop().stop_requested())
        known.put(key, verdict);
    if (verdict.scale > 0) {
        const double compileTime = result.overheads.compile;
        prepared = trials.prepare(verdict.scale);
        prepared.result.overheads.compile = compileTime;
    }
    if (!verdict.warning.empty())
        prepared.result.warnings.push_back(verdict.warning);
    return prepared;
}

void blameGuesses(RunResult& result)
{
    if (result.guessed.empty())
        return;
    if (result.error && (result.status == RunStatus::Fault || result.status == RunStatus::Timeout))
        result.error->message += "; the arguments were guessed, and the guess may be the cause";
    const auto shows = [](const BufferResult& buffer) { return buffer.changed || buffer.verdict; };
    if (result.error || !result.output.empty() || std::ranges::any_of(result.buffers, shows))
        return;
    for (const BufferResult& buffer : result.buffers) {
        if (buffer.writable && std::ranges::count(result.unresolved, buffer.name) == 0)
            result.unresolved.push_back(buffer.name);
    }
    if (std::ranges::any_of(result.buffers, &BufferResult::writable))
        result.warnings.emplace_back("with the guessed arguments the kernel changed nothing, so they are "
                                     "probably not what it expects");
}

} // namespace ks
