// Times every launch by its event, and saves those that are wanted.
#include "engine/backends/opencl/recorder/OpenClSnapshot.h"
#include "engine/common/base/Clock.h"
#include "engine/common/base/Error.h"

#include <deque>
#include <shared_mutex>
#include <thread>

#include <unistd.h>

namespace ks::capture::opencl {
namespace {

struct PendingLaunch {
    cl_event event;
    RecordedKernel kernel;
    std::uint64_t enqueued, queue;
};

struct Launches {
    std::shared_mutex saving; ///< Held alone while a launch is saved, so that no other kernel runs.
    std::mutex mutex;
    std::deque<PendingLaunch> pending;
    std::map<void*, int> postponements; ///< By the kernel's counters.
    pid_t process = getpid();
};

Launches& launches()
{
    static auto* const state = new Launches;
    return *state;
}

cl_int statusOf(cl_event event)
{
    return infoOf<cl_int>(layer().driver.clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

/// Takes the times of the launches that have ended: the oldest ones, or `all`. It never waits.
void collectTimes(bool all)
{
    const cl_icd_dispatch& cl = layer().driver;
    const std::scoped_lock lock(launches().mutex);
    for (std::deque<PendingLaunch>& pending = launches().pending; !pending.empty(); pending.pop_front()) {
        const PendingLaunch& launch = pending.front();
        const cl_int status = statusOf(launch.event);
        if (status > CL_COMPLETE && !all)
            return;
        const auto at = [&](cl_profiling_info name) {
            return infoOf<cl_ulong>(cl.clGetEventProfilingInfo, launch.event, name);
        };
        const cl_ulong start = at(CL_PROFILING_COMMAND_START), end = at(CL_PROFILING_COMMAND_END);
        if (status == CL_COMPLETE && end >= start && end > 0)
            Recorder::instance()->addSpan(
                launch.kernel, launch.enqueued + start - std::min(start, at(CL_PROFILING_COMMAND_QUEUED)),
                end - start, launch.queue);
        cl.clReleaseEvent(launch.event);
    }
}

void addPending(const PendingLaunch& launch)
{
    // Registered after the driver has started, it runs before the driver's own handlers.
    [[maybe_unused]] static const int registered = std::atexit([] {
        if (getpid() == launches().process)
            collectTimes(true);
    });
    collectTimes(false);
    const std::scoped_lock lock(launches().mutex);
    launches().pending.push_back(launch);
}

/// Stands for the table's entry `Entry`, after which launches may have ended.
template <auto Entry, class... Arguments>
cl_int thenCollect(Arguments... arguments)
{
    const cl_int code = (layer().driver.*Entry)(arguments...);
    quietly([] { collectTimes(false); });
    return code;
}

struct LaunchCall {
    cl_command_queue queue;
    cl_kernel kernel;
    cl_uint dimensions;
    const size_t *offset, *global, *local;
    cl_uint waitCount;
    const cl_event* waits;

    cl_int enqueue(cl_event* event) const
    {
        return layer().driver.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local,
                                                     waitCount, waits, event);
    }

    LaunchShape shape() const
    {
        const auto sizes = [this](const size_t* given) {
            return std::vector<std::uint64_t>(given, given ? given + std::min(dimensions, 3U) : given);
        };
        return {sizes(global), sizes(local), sizes(offset)};
    }
};

/// Waits until the device is idle. Commands may wait for a user event that only this thread will set, so
/// while there is one, it waits just for what the launch depends on, and not for long.
bool settle(const LaunchCall& call)
{
    const cl_icd_dispatch& cl = layer().driver;
    std::unique_lock lock(layer().mutex);
    const std::map<cl_command_queue, int> queues = layer().queues;
    const bool mayBeHeld = layer().openUserEvents > 0;
    for (const auto& [queue, references] : queues)
        cl.clRetainCommandQueue(queue);
    lock.unlock();
    for (const auto& [queue, references] : queues)
        cl.clFlush(queue);
    for (const auto& [queue, references] : queues) {
        if (!mayBeHeld)
            cl.clFinish(queue);
        cl.clReleaseCommandQueue(queue);
    }
    cl_event marker = nullptr;
    if (cl.clEnqueueMarkerWithWaitList(call.queue, 0, nullptr, &marker) != CL_SUCCESS)
        return !mayBeHeld;
    cl.clFlush(call.queue);
    std::vector<cl_event> awaited(call.waits, call.waits ? call.waits + call.waitCount : call.waits);
    awaited.push_back(marker);
    const auto isPending = [](cl_event event) { return statusOf(event) > CL_COMPLETE; };
    for (const auto end = timeIn(mayBeHeld ? 0.2 : 60);
         std::ranges::any_of(awaited, isPending) && Clock::now() < end;)
        std::this_thread::sleep_for(std::chrono::microseconds(100));
    const bool settled = std::ranges::none_of(awaited, isPending);
    cl.clReleaseEvent(marker);
    return settled;
}

/// Gives nothing if the launch is not saved.
std::optional<Snapshot> beginSaving(const LaunchCall& call, const RecordedKernel& kernel)
{
    constexpr int maxPostponements = 5;
    const Recorder& recorder = *Recorder::instance();
    const std::string held = "it waits for a user event, so its inputs were not ready when it was enqueued";
    std::optional<Snapshot> snapshot;
    recorder.attempt(kernel, [&] {
        if (!settle(call)) {
            if (++launches().postponements[kernel.counters] > maxPostponements)
                fail(Cause::Usage, held);
            return recorder.postpone(kernel, held);
        }
        recorder.save(kernel, {"the program ended during this launch"});
        std::unique_lock lock(layer().mutex);
        const KernelState state = layer().kernels[call.kernel];
        lock.unlock();
        snapshot.emplace(call.queue, call.kernel, state, call.shape());
    });
    return snapshot;
}

cl_int enqueueAndSave(const LaunchCall& call, const RecordedKernel& kernel, std::uint64_t number,
                      cl_event& event, std::uint64_t& enqueued)
{
    const Recorder& recorder = *Recorder::instance();
    const std::scoped_lock alone(launches().saving);
    std::optional<Snapshot> snapshot = beginSaving(call, kernel);
    enqueued = wallClock();
    const cl_int code = call.enqueue(&event);
    if (snapshot && code != CL_SUCCESS)
        recorder.postpone(kernel, "the driver refused the launch");
    else if (snapshot)
        recorder.attempt(kernel, [&] {
            if (layer().driver.clWaitForEvents(1, &event) != CL_SUCCESS)
                fail(Cause::Usage, "the launch failed in the program");
            Launch launch = snapshot->finish();
            launch.number = number;
            recorder.save(kernel, launch);
        });
    return code;
}

RecordedKernel recordedKernel(cl_kernel kernel)
{
    const std::scoped_lock lock(layer().mutex);
    const auto found = layer().kernels.find(kernel);
    if (found == layer().kernels.end())
        return {};
    KernelState& state = found->second;
    if (!state.recorded.counters)
        state.recorded = Recorder::instance()->kernel(Backend::OpenCl, state.name, state.program.identity);
    return state.recorded;
}

cl_int enqueueKernel(cl_command_queue queue, cl_kernel handle, cl_uint dimensions, const size_t* offset,
                     const size_t* global, const size_t* local, cl_uint waitCount, const cl_event* waits,
                     cl_event* wanted)
{
    const LaunchCall call{queue, handle, dimensions, offset, global, local, waitCount, waits};
    RecordedKernel kernel;
    quietly([&] { kernel = recordedKernel(handle); });
    if (!kernel.counters || !global || std::count(global, global + std::min(dimensions, 3U), 0) > 0)
        return call.enqueue(wanted);
    cl_event event = nullptr;
    cl_int code = CL_SUCCESS;
    std::uint64_t enqueued = wallClock();
    if (const std::uint64_t number = Recorder::instance()->countLaunch(kernel);
        number && Recorder::claim(kernel)) {
        code = enqueueAndSave(call, kernel, number, event, enqueued);
    } else {
        const std::shared_lock together(launches().saving);
        code = call.enqueue(&event);
    }
    if (code != CL_SUCCESS) {
        --std::atomic_ref(kernel.counters->issued);
        return code;
    }
    if (wanted)
        layer().driver.clRetainEvent(*wanted = event);
    const auto lane =
        reinterpret_cast<std::uintptr_t>(queue) ^ static_cast<std::uintptr_t>(launches().process) << 40;
    quietly([&] { addPending({event, kernel, enqueued, lane}); });
    return code;
}

cl_int enqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint waitCount, const cl_event* waits,
                   cl_event* event)
{
    constexpr size_t one = 1;
    return enqueueKernel(queue, kernel, 1, nullptr, &one, &one, waitCount, waits, event);
}

} // namespace

void hookLaunches(cl_icd_dispatch& table)
{
    table.clEnqueueNDRangeKernel = enqueueKernel;
    table.clEnqueueTask = enqueueTask;
    table.clFinish = thenCollect<&cl_icd_dispatch::clFinish>;
    table.clWaitForEvents = thenCollect<&cl_icd_dispatch::clWaitForEvents>;
    table.clEnqueueReadBuffer = thenCollect<&cl_icd_dispatch::clEnqueueReadBuffer>;
}

} // namespace ks::capture::opencl
