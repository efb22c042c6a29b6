#include "engine/client/jobs/tune/GroupSizes.h"

#include "engine/client/experiment/TomlPatch.h"
#include "engine/common/base/Text.h"
#include "engine/common/plan/Configurations.h"
#include "engine/common/plan/DeviceLimits.h"

#include <algorithm>

namespace ks {
namespace {

constexpr std::uint64_t smallestTriedGroup = 32, largestTriedGroup = 1024;

} // namespace

Draft withGroupSizes(Draft draft, const Target& target, RunOptions options, const std::stop_token& stop)
{
    Experiment& experiment = draft.experiment;
    if (!tunablesOf(experiment).empty())
        return draft;
    options.once = true;
    options.config = problemSizesOf(experiment).at(0);
    const RunResult result = runExperiment(target, draft, options, stop);
    if (result.error)
        return draft;
    const auto longest = std::ranges::max_element(result.launches, {},
                                                  [](const LaunchResult& one) { return one.time.median; });
    const auto index = static_cast<std::size_t>(longest - result.launches.begin());
    experiment.launches.resize(result.launches.size());
    LaunchSpec& launch = experiment.launches.at(index);
    const Value::List stated = launch.block.empty() ? launch.local : launch.block;
    if (!longest->resources.requiredGroup.empty() || !launch.cluster.empty() ||
        (!launch.grid.empty() && stated.empty()))
        return draft;
    if (!launch.grid.empty())
        launch.global = globalSizesOf(std::exchange(launch.grid, {}), stated);
    launch.block.clear();
    launch.local.clear();
    const DeviceLimits limits = limitsOf(target.device);
    const std::uint64_t most =
        std::min(longest->resources.maxGroupSize > 0 ? longest->resources.maxGroupSize : limits.maxGroupSize,
                 largestTriedGroup);
    std::vector<std::string> names, isCurrent;
    for (std::size_t axis = 0; axis < longest->local.size(); ++axis) {
        const std::uint64_t now = longest->local[axis];
        Value::List sizes = {{concat(now)}};
        for (std::uint64_t size = axis == 0 ? 8 : 1; size <= most && axis < 2; size *= 2) {
            if (size != now && longest->global[axis] % size == 0)
                sizes.push_back({concat(size)});
        }
        names.push_back(groupSizeName(index, axis));
        isCurrent.push_back(concat(names.back(), " == ", now));
        experiment.tunables.push_back({names.back(), {sizes}});
        launch.local.push_back({names.back()});
    }
    const std::string size = join(names, " * ");
    experiment.where = {concat(
        experiment.where && experiment.where->text() ? concat('(', *experiment.where->text(), ") && ") : "",
        '(', join(isCurrent, " && "), " || ", size, " >= ", std::min(smallestTriedGroup, most), " && ", size,
        " <= ", most, ')')};
    return draft;
}

} // namespace ks
