#include "engine/client/jobs/tune/Tuning.h"

#include "engine/client/machines/Machine.h"
#include "engine/common/base/Text.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/protocol/RunRequests.h"

#include <algorithm>
#include <future>
#include <thread>
#include <utility>

namespace ks {
namespace {

/// Each of OpenCL's queues takes a context on the card.
constexpr std::uint64_t maxQueuesWithoutContext = 14, maxQueuesWithContext = 6;

} // namespace

TuningDevice* Tuning::firstLive()
{
    const auto found = std::ranges::find(devices, false, &TuningDevice::lost);
    return found == devices.end() ? nullptr : &*found;
}

void Tuning::lose(TuningDevice& tuningDevice, const std::string& why)
{
    const Target& target = tuningDevice.target;
    if (!std::exchange(tuningDevice.lost, true) && firstLive() && observer.warning)
        observer.warning(concat("device ", target.device.id, target.machine->isRemote() ? " via " : "",
                                target.machine->launcher(), " is out, and the others take its share: ", why));
}

void Tuning::report(Activity phase)
{
    const double spent = watch.seconds();
    const auto fresh = static_cast<double>(std::max<std::uint64_t>(progress.done - resumed, 1));
    progress.secondsLeft = spent / fresh * static_cast<double>(progress.total - progress.done);
    if (options.budget > 0)
        progress.secondsLeft = std::min(progress.secondsLeft, std::max(options.budget - spent, 0.0));
    progress.phase = phase;
    if (observer.progress)
        observer.progress(progress);
}

void openDevices(Tuning& tuning, const std::vector<Target>& targets)
{
    std::vector<std::future<std::uint64_t>> answers;
    for (const Target& target : targets) {
        tuning.devices.emplace_back().target = target;
        answers.push_back(std::async(std::launch::async, [&] {
            return target.machine->call(ReleaseQueues{static_cast<int>(maxQueuesWithoutContext) + 1},
                                        {tuning.stop});
        }));
    }
    for (std::size_t k = 0; k < targets.size(); ++k) {
        const Device& device = targets[k].device;
        try {
            // A GPU leaves one core to the process that times.
            const std::uint64_t cores = answers[k].get() - (limitsOf(device).sharesHostMemory ? 0 : 1);
            const std::uint64_t most =
                std::min(factsOf(device).has(DriverId::Role::Compiler) ? maxQueuesWithoutContext
                                                                       : maxQueuesWithContext,
                         (tuning.progress.total + targets.size() - 1) / targets.size());
            tuning.devices[k].queues = static_cast<int>(std::max<std::uint64_t>(std::min(cores, most), 1));
        } catch (const Failure& failure) {
            if (failure.error().cause != Cause::Cancelled)
                tuning.lose(tuning.devices[k], failure.error().message);
            if (failure.error().cause == Cause::Cancelled || !tuning.firstLive())
                throw;
        }
    }
}

void closeDevices(const Tuning& tuning)
{
    std::vector<std::jthread> threads;
    for (const TuningDevice& tuningDevice : tuning.devices) {
        threads.emplace_back([&tuningDevice] {
            try {
                tuningDevice.target.machine->call(ReleaseQueues{2}, {{}, {"ending the compilers", 1}});
            } catch (const Failure&) {
                return; // a worker that is gone has none
            }
        });
    }
}

} // namespace ks
