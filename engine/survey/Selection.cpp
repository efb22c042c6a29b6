#include "engine/survey/Selection.h"

#include "engine/core/device/Requirement.h"
#include "engine/survey/Surveying.h"

namespace ks {

std::vector<Target> findTargets(const std::vector<std::shared_ptr<Machine>>& machines, const DeviceNeed& need,
                                const std::stop_token& stop)
{
    checkRequirement(need.requirement);
    const std::vector<Survey> surveys = surveyMachines(machines, {}, stop);
    std::vector<Target> targets;
    for (const Choice& choice : chooseDevices(surveys, need))
        targets.push_back({machines[choice.machine], *choice.device});
    return targets;
}

} // namespace ks
