#include "engine/tune/Tuning.h"

#include "engine/Machine.h"
#include "engine/core/Text.h"
#include "engine/protocol/RunRequests.h"

#include <algorithm>
#include <future>
#include <thread>
#include <utility>

namespace ks {
namespace {

/// Each of OpenCL's lanes takes a context on the card.
constexpr std::uint64_t mostCudaLanes = 12, mostOpenClLanes = 6;

} // namespace

Station* Tuning::firstLive()
{
    const auto found = std::ranges::find(stations, false, &Station::lost);
    return found == stations.end() ? nullptr : &*found;
}

void Tuning::lose(Station& station, const std::string& why)
{
    const Target& target = station.target;
    if (!std::exchange(station.lost, true) && firstLive() && observer.warning)
        observer.warning(concat("device ", target.device.id, target.machine->isRemote() ? " via " : "",
                                target.machine->launcher(), " is out, and the others take its share: ", why));
}

void Tuning::report(const std::string& phase)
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

void openStations(Tuning& tuning, const std::vector<Target>& targets)
{
    std::vector<std::future<std::uint64_t>> answers;
    for (const Target& target : targets) {
        tuning.stations.emplace_back().target = target;
        answers.push_back(std::async(std::launch::async, [&] {
            return target.machine->call(ReleaseLanes{static_cast<int>(mostCudaLanes) + 1}, {tuning.stop});
        }));
    }
    for (std::size_t k = 0; k < targets.size(); ++k) {
        const Device& device = targets[k].device;
        try {
            // A GPU leaves one core to the process that times.
            const std::uint64_t cores = answers[k].get() - (limitsOf(device).sharesHostMemory ? 0 : 1);
            const std::uint64_t most =
                std::min(device.address.backend() == Backend::Cuda ? mostCudaLanes : mostOpenClLanes,
                         (tuning.progress.total + targets.size() - 1) / targets.size());
            tuning.stations[k].lanes = static_cast<int>(std::max<std::uint64_t>(std::min(cores, most), 1));
        } catch (const Failure& failure) {
            if (failure.error().cause != Cause::Cancelled)
                tuning.lose(tuning.stations[k], failure.error().message);
            if (failure.error().cause == Cause::Cancelled || !tuning.firstLive())
                throw;
        }
    }
}

void closeStations(const Tuning& tuning)
{
    std::vector<std::jthread> threads;
    for (const Station& station : tuning.stations) {
        threads.emplace_back([&station] {
            try {
                station.target.machine->call(ReleaseLanes{2}, {{}, {"ending the compilers", 1}});
            } catch (const Failure&) {
                return; // a worker that is gone has none
            }
        });
    }
}

} // namespace ks
