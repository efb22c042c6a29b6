#include "engine/client/jobs/run/Dispatch.h"

#include "engine/client/jobs/run/Confirmation.h"
#include "engine/client/machines/Machine.h"
#include "engine/client/machines/ReplyValidation.h"
#include "engine/common/base/Memo.h"
#include "engine/common/base/Text.h"
#include "engine/common/source/BuildLog.h"

#include <algorithm>

namespace ks {
namespace {

/// The files that each worker was sent. A worker that has dropped one says so.
Memo<bool>& sentFiles()
{
    static Memo<bool> memo(4096);
    return memo;
}

/// A run that needs a file which another is sending waits for that, rather than send it too.
std::unique_lock<std::timed_mutex> turnToSend(const Machine& machine, const std::stop_token& stop)
{
    static std::mutex mutex;
    static std::map<std::uint64_t, std::timed_mutex> turns;
    std::unique_lock listing(mutex);
    std::unique_lock turn(turns[machine.generation()], std::defer_lock);
    listing.unlock();
    while (!stop.stop_requested()) {
        if (turn.try_lock_until(std::chrono::system_clock::now() + std::chrono::milliseconds(20)))
            break;
    }
    return turn;
}

RunResult joined(const Preparation& prepared, RunResult reported)
{
    validateReply(reported);
    RunResult result = prepared.result;
    const double compileTime = result.overheads.compile;
    const auto measured = [](RunResult& from) {
        return std::tie(from.status, from.error, from.output, from.launches, from.buffers, from.checks,
                        from.time, from.method, from.cold, from.overheads, from.dataId, from.playedPasses);
    };
    measured(result) = measured(reported);
    result.overheads.compile = compileTime;
    std::ranges::move(located(std::move(reported.diagnostics), prepared.program.source),
                      std::back_inserter(result.diagnostics));
    std::ranges::move(reported.warnings, std::back_inserter(result.warnings));
    for (const LaunchResult& launch : result.launches) {
        if (result.status == RunStatus::Mismatch)
            break; // a wrong kernel may skip any of its work
        if (result.peakBytes > 0 && !launch.bytesEstimated && launch.time.samples.size() > 1 &&
            launch.bytes / launch.time.median * 1e9 > 1.05 * result.peakBytes)
            result.warnings.push_back(concat("'", launch.kernel,
                                             "' passes the memory's peak bandwidth because the cache holds "
                                             "its data; time it with a cold cache to see the memory"));
        if (result.peakFlops > 0 && launch.time.samples.size() > 1 &&
            launch.flops / launch.time.median * 1e9 > 1.1 * result.peakFlops)
            result.warnings.push_back(concat("'", launch.kernel,
                                             "' passes the peak of arithmetic: it computes in a narrower "
                                             "type than the peak is for, or does less than its flops say"));
    }
    if (!result.machine.empty())
        confinePlaces(result, prepared.spec.experiment, prepared.program.source.files);
    return result;
}

class Dispatcher {
public:
    Dispatcher(std::vector<Preparation>& runs, const Compiler& compiler, const RunObserver& observer)
        : m_runs(runs), m_compiler(compiler), m_observer(observer)
    {
    }

    std::vector<RunResult> results;

    /// False if the worker lacked something, which is then forgotten here too.
    bool send(Execute request)
    {
        Machine& machine = m_compiler.machine();
        request.site = m_compiler.site();
        results.clear();
        m_sent.clear();
        for (const Preparation& run : m_runs) {
            results.push_back(run.result);
            if (run.result.error)
                continue;
            m_sent.push_back(results.size() - 1);
            request.runs.push_back(run.spec);
        }
        if (m_sent.empty())
            return true;
        std::unique_lock turn = turnToSend(machine, m_compiler.stop());
        addFiles(request);
        if (request.files.empty())
            turn = {};
        CallOptions options{m_compiler.stop()};
        options.patience = request.timeout;
        options.onPhase = [&](const Phase& phase) {
            turn = {}; // the worker has the whole request
            if (m_observer.phase)
                m_observer.phase(phase.activity);
            if (m_observer.share && phase.share > 0)
                m_observer.share(phase.activity, phase.share);
        };
        Executed executed = machine.call(request, options, [&](RunProgress progress) {
            const RunResult& result = take(progress.run, std::move(progress.result));
            if (m_observer.progress)
                m_observer.progress(result);
        });
        for (const std::string& name : executed.missing) {
            m_compiler.forget(name);
            sentFiles().forget(concat(machine.generation(), name));
        }
        if (executed.missing.empty() && executed.results.size() != m_sent.size())
            fail(Cause::Driver, "malformed data from the worker: a result is missing");
        for (std::size_t k = 0; executed.missing.empty() && k < m_sent.size(); ++k)
            take(k, std::move(executed.results.at(k)));
        return executed.missing.empty();
    }

    /// What was measured before the error stays.
    void failAll(const Error& error)
    {
        for (const std::size_t run : m_sent) {
            setError(results[run], error);
            results[run].time.ending = Timing::Ending::Cancelled;
        }
    }

private:
    void addFiles(Execute& request) const
    {
        for (const std::size_t run : m_sent) {
            for (const auto& [hash, content] : m_runs[run].files) {
                const std::string name = concat(m_compiler.machine().generation(), hash);
                if (!sentFiles().find(name))
                    request.files[hash] = *content;
                sentFiles().put(name, true);
            }
        }
    }

    const RunResult& take(std::size_t sent, RunResult reported)
    {
        if (sent >= m_sent.size())
            fail(Cause::Driver, "malformed data from the worker: a result of no run");
        const std::size_t run = m_sent.at(sent);
        return results[run] = joined(m_runs[run], std::move(reported));
    }

    std::vector<Preparation>& m_runs;
    const Compiler& m_compiler;
    const RunObserver& m_observer;
    std::vector<std::size_t> m_sent;
};

} // namespace

Execute executeRequest(const RunOptions& options)
{
    return {.rule = {.budget = options.budget, .precision = options.precision, .decisive = true},
            .timeout = options.timeout,
            .once = options.once,
            .cold = options.cold,
            .backToBack = options.backToBack,
            .brief = options.brief,
            .repeats = options.once ? 0 : 16,
            .frame = options.frame};
}

Resolved resolve(const Preparation& prepared, Resolve request, const Compiler& compiler)
{
    Machine& machine = compiler.machine();
    Execute& execution = request.execution;
    execution.site = compiler.site();
    execution.runs = {prepared.spec};
    execution.once = true;
    CallOptions options{compiler.stop()};
    options.patience = execution.timeout;
    Resolved resolved = machine.call(request, options);
    for (const std::string& hash : resolved.missing) {
        compiler.forget(hash);
        if (const auto file = prepared.files.find(hash); file != prepared.files.end()) {
            execution.files[hash] = *file->second;
            sentFiles().put(concat(machine.generation(), hash), true);
        }
    }
    if (!resolved.missing.empty())
        resolved = machine.call(request, options);
    if (!resolved.missing.empty())
        fail(Cause::Driver, "the worker has lost a data file; run again");
    validateReply(resolved);
    return resolved;
}

std::vector<RunResult> dispatch(std::vector<Preparation> runs, Execute request, const Compiler& compiler,
                                const std::function<Preparation(std::size_t)>& again,
                                const RunObserver& observer)
{
    Dispatcher dispatcher(runs, compiler, observer);
    try {
        if (!dispatcher.send(request)) {
            for (std::size_t k = 0; k < runs.size(); ++k)
                runs[k] = again(k);
            if (!dispatcher.send(std::move(request)))
                fail(Cause::Driver, "the worker does not keep the programs and files that it is sent");
        }
    } catch (const std::exception&) {
        dispatcher.failAll(currentError());
    }
    std::ranges::for_each(dispatcher.results, blameGuesses);
    return std::move(dispatcher.results);
}

} // namespace ks
