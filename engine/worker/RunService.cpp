#include "engine/common/base/Text.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/protocol/CounterRequests.h"
#include "engine/common/protocol/TransferRequests.h"
#include "engine/worker/BackendTools.h"
#include "engine/worker/Resolving.h"
#include "engine/worker/Services.h"
#include "engine/worker/execution/FillPolicy.h"
#include "engine/worker/execution/LargeFiles.h"
#include "engine/worker/execution/Sampling.h"

#include <future>
#include <set>

namespace ks {
namespace {

class RunService {
public:
    RunService(DriverPool& drivers, RunStore& runs) : m_drivers(drivers), m_runs(runs), m_programs(drivers) {}

    Build compile(const Compile& request, Call& call)
    {
        // The device's own process must not be busy compiling in the middle of a run.
        const bool usesDevice = request.queue == 0 && !usesOwnCompiler(request.program);
        const auto turn = usesDevice ? takeTurn(cardMutex(request.site), call.stop())
                                     : std::unique_lock<std::timed_mutex>();
        return m_programs.compile(request, call);
    }

    std::vector<GeneratedCode> listCode(const ListCode& request, Call& call)
    {
        auto stored = m_programs.find(request.program);
        if (!stored || (!factsOf(request.site.limits.backend).has(DriverId::Role::Compiler) &&
                        stored->build.binary.empty())) {
            const auto turn = takeTurn(cardMutex(request.site), call.stop());
            stored =
                m_programs.load(request.program, request.site, *m_programs.runner(request.site), call, true);
        }
        if (request.onlyPtx)
            return {{"PTX", stored->build.ptx}};
        return toolsOf(request.site.limits.backend).generatedCode(*stored, call.stop());
    }

    Executed execute(Execute request, Call& call)
    {
        Executed reply;
        const DataFiles files = gather(request, reply.missing);
        if (!reply.missing.empty())
            return reply;
        const auto turn = takeTurn(cardMutex(request.site), call.stop());
        const std::shared_ptr<DriverProcess> process = m_programs.runner(request.site);
        noteUse(request.site, *process);
        if (request.fresh)
            process->replace();
        auto results =
            executeRuns(request, process, files,
                        fillChoice() == FillChoice::Host ? nullptr : &stateOf(request.site).store, call);
        if (!results) {
            process->replace();
            results = executeRuns(request, process, files, nullptr, call);
        }
        return {.results = std::move(results.value())};
    }

    template <class Request>
    typename Request::Reply timeLink(const Request& request, Call& call)
    {
        const auto turn = takeTurn(cardMutex(request.site), call.stop());
        // A CPU's runner has its threads pinned, which a user's own program would not have.
        return (request.site.limits.isCpu
                    ? m_drivers.process(request.site.address.driver, "link " + request.site.card)
                    : m_programs.runner(request.site))
            ->call(request, {call.stop(), {"timing the link to the device", 60}, 0.5});
    }

    Checked check(Execute request, Call& call)
    {
        std::vector<std::string> missing;
        const DataFiles files = gather(request, missing);
        if (!missing.empty())
            return {.missing = std::move(missing)};
        const auto turn = takeTurn(cardMutex(request.site), call.stop());
        CheckSession session(request, m_programs, m_stores, files, call);
        toolsOf(session.request.site.limits.backend).check(session);
        return session.checked;
    }

    Resolved resolve(Resolve request, Call& call)
    {
        std::vector<std::string> missing;
        const DataFiles files = gather(request.execution, missing);
        std::erase_if(missing, [&](const std::string& name) { return !files.contains(name); }); // programs
        return missing.empty() ? resolveRun(request, m_stores, files, call) : Resolved{std::move(missing)};
    }

    HardwareCounts measureCounters(Execute request, Call& call)
    {
        std::vector<std::string> missing;
        const DataFiles files = gather(request, missing);
        const auto program = m_programs.find(request.runs.at(0).launches.at(0).program);
        if (!missing.empty() || !program)
            fail(Cause::Driver, "the worker no longer holds the program; run it again");
        const auto turn = takeTurn(cardMutex(request.site), call.stop());
        const auto process = m_drivers.process(request.site.address.driver, "counters " + request.site.card);
        if (HardwareCounts started = process->call(ReadCounters{request.site.address},
                                                   {call.stop(), {"starting the profiler", 60}, 2});
            !started.obstacle.empty())
            return started;
        noteUse(request.site, *process);
        DeviceLease device(process, request, m_programs, call);
        Execution execution(request.runs[0], request, device, m_stores, files, call);
        execution.prepare();
        execution.execute();
        const HardwareCounts counts =
            process->call(ReadCounters{request.site.address, execution.sequence(), program->build.binary,
                                       execution.result().time.median},
                          {call.stop(), {"reading the hardware counters", 20 + 20 * request.timeout}, 2});
        process->call(Stage{request.site.address}, {call.stop(), {"freeing the buffers", 60}, 2});
        return counts;
    }

    std::uint64_t putFilePart(const PutFilePart& part) { return m_largeFiles.put(part); }

    std::uint64_t releaseQueues(const ReleaseQueues& request)
    {
        m_programs.releaseQueues(request.first);
        return std::max(std::thread::hardware_concurrency(), 1U);
    }

private:
    std::timed_mutex& cardMutex(const Site& site)
    {
        const std::scoped_lock lock(m_mutex);
        return m_cards[site.card];
    }

    void noteUse(const Site& site, const DriverProcess& process)
    {
        const std::scoped_lock lock(m_mutex);
        m_users[site.card].insert(&process);
    }

    std::size_t ownProcessesOn(const Site& site)
    {
        const std::scoped_lock lock(m_mutex);
        return m_users[site.card].size();
    }

    /// Only the request whose turn it is uses it.
    struct DeviceState {
        explicit DeviceState(std::uint64_t memory) : store(memory) {}

        DeviceStore store;
        Animation animation;
    };

    DeviceState& stateOf(const Site& site)
    {
        const std::scoped_lock lock(m_mutex);
        return m_devices.try_emplace(m_programs.runner(site).get(), site.limits.globalMemory).first->second;
    }

    /// Nothing if the device had no room for the store's arrays, as when other programs use its memory.
    std::optional<std::vector<RunResult>> executeRuns(const Execute& request,
                                                      const std::shared_ptr<DriverProcess>& process,
                                                      const DataFiles& files, DeviceStore* store, Call& call)
    {
        std::shared_ptr<void> hurrying = request.frame ? nullptr : process->hurry();
        DeviceLease device(process, request, m_programs, call, store);
        std::deque<Execution> executions;
        for (const RunSpec& spec : request.runs) {
            Execution& execution = executions.emplace_back(spec, request, device, m_stores, files, call);
            execution.attempt([&] { execution.prepare(); });
        }
        std::vector<Execution*> timed;
        for (Execution& execution : executions) {
            const Animation last = std::exchange(stateOf(request.site).animation, {});
            execution.attempt([&] {
                if (request.frame)
                    stateOf(request.site).animation = execution.play(*request.frame, last);
                else
                    execution.execute();
                if (!request.once && !request.brief)
                    execution.keepStarts();
            });
            // A frame that is refused before it starts has changed nothing, and neither has a warm-up.
            if (request.frame ? !execution.hasStarted() : execution.buffers().empty())
                stateOf(request.site).animation = last;
            RunResult& result = execution.result();
            if (!result.error && !request.brief)
                result.dataId = m_runs.add(execution.contents());
            if (!result.error && !request.once && (result.status == RunStatus::Ok || !request.brief))
                timed.push_back(&execution);
        }
        if (store && device.arrays()->ranOutOfRoom())
            return std::nullopt;
        hurrying.reset();
        if (!timed.empty())
            time(timed, request, device, call, [&] {
                for (std::size_t k = 0; k < executions.size() && !request.brief; ++k)
                    call.report(RunProgress{k, executions[k].result()});
            });
        std::vector<RunResult> results;
        for (Execution& execution : executions) {
            RunResult& result = execution.result();
            if (request.repeats > 0 && result.status == RunStatus::Ok) {
                execution.attempt([&] {
                    device.stage();
                    execution.repeat(request.repeats, request.rule.budget / (executions.size() > 1 ? 4 : 20));
                });
            }
            if (result.dataId != 0)
                m_runs.replace(result.dataId, execution.contents());
            results.push_back(std::move(result));
        }
        return results;
    }

    DataFiles gather(Execute& request, std::vector<std::string>& missing)
    {
        DataFiles files;
        for (auto& [hash, content] : request.files) {
            const std::uint64_t weight = content.size() + 4096;
            files[hash] = m_stores.files.put(hash, std::move(content), weight);
        }
        for (const RunSpec& run : request.runs) {
            std::map<std::string, std::string> wanted = run.files;
            for (const PeerOutput& peer : run.peerOutputs)
                wanted[peer.file] = peer.file;
            for (const auto& [key, hash] : wanted) {
                if (!files[hash] && !(files[hash] = m_stores.files.find(hash)) &&
                    !(files[hash] = m_largeFiles.find(hash)))
                    missing.push_back(hash);
            }
            for (const std::vector<BuiltKernel>* kernels : {&run.launches, &run.references}) {
                for (const BuiltKernel& built : *kernels) {
                    if (!m_programs.find(built.program))
                        missing.push_back(built.program);
                }
            }
        }
        m_largeFiles.trim();
        return files;
    }

    /// Without NVML there is no interference to report.
    std::vector<std::string> troubles(const Execute& request, const Call& call)
    {
        if (request.site.uuid.empty() || request.brief)
            return {};
        try {
            return m_drivers.monitor()->call(
                FindInterference{request.site.uuid, ownProcessesOn(request.site)},
                {call.stop(), {"reading NVML", 5}, 1});
        } catch (const Failure&) {
            return {};
        }
    }

    void time(const std::vector<Execution*>& timed, const Execute& request, DeviceLease& device, Call& call,
              const std::function<void()>& progress)
    {
        call.enter({.name = "timing", .activity = Activity::Timing});
        for (Execution* execution : timed)
            execution->result().time.ending = Timing::Ending::Running;
        progress();
        auto starting = std::async(std::launch::async, [&] { troubles(request, call); });
        std::optional<Error> error;
        try {
            sampleExecutions(timed, request, device, progress);
        } catch (const std::exception&) {
            error = currentError();
        }
        starting.get();
        const std::vector<std::string> found = troubles(request, call);
        for (Execution* execution : timed) {
            std::vector<std::string>& warnings = execution->result().warnings;
            warnings.insert(warnings.end(), found.begin(), found.end());
            if (error)
                execution->attempt([&] { throw Failure(*error); });
        }
    }

    DriverPool& m_drivers;
    RunStore& m_runs;
    Programs m_programs;
    DataStores m_stores;
    LargeFiles m_largeFiles;
    std::mutex m_mutex;
    std::map<std::string, std::timed_mutex> m_cards;
    std::map<std::string, std::set<const DriverProcess*>> m_users; ///< By card.
    std::map<const DriverProcess*, DeviceState> m_devices;
};

} // namespace

void serveRuns(Server& server, DriverPool& drivers, RunStore& runs)
{
    const auto service = std::make_shared<RunService>(drivers, runs);
    server.on<Compile>(
        [service](const Compile& request, Call& call) { return service->compile(request, call); });
    server.on<ListCode>(
        [service](const ListCode& request, Call& call) { return service->listCode(request, call); });
    server.on<Execute>(
        [service](Execute request, Call& call) { return service->execute(std::move(request), call); });
    server.on<TimeTransfers>(
        [service](const TimeTransfers& request, Call& call) { return service->timeLink(request, call); });
    server.on<TimeLaunches>(
        [service](const TimeLaunches& request, Call& call) { return service->timeLink(request, call); });
    server.on<Resolve>(
        [service](Resolve request, Call& call) { return service->resolve(std::move(request), call); });
    server.on<PutFilePart>([service](const PutFilePart& part, Call&) { return service->putFilePart(part); });
    server.on<MeasureCounters>([service](MeasureCounters request, Call& call) {
        return service->measureCounters(std::move(request.execution), call);
    });
    server.on<FindChecker>(
        [](const FindChecker& request, Call&) { return toolsOf(request.backend).findChecker(); });
    server.on<CheckRun>([service](CheckRun request, Call& call) {
        return service->check(std::move(request.execution), call);
    });
    server.on<ReleaseQueues>(
        [service](const ReleaseQueues& request, Call&) { return service->releaseQueues(request); });
}

} // namespace ks
