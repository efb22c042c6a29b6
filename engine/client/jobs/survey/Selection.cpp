#include "engine/client/jobs/survey/Selection.h"

#include "engine/client/catalog/Requirement.h"
#include "engine/client/jobs/survey/Surveying.h"
#include "engine/client/machines/Machine.h"
#include "engine/common/base/Text.h"
#include "engine/common/device/DeviceFacts.h"

#include <algorithm>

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

std::vector<Target> findTargetsToShare(const std::vector<std::shared_ptr<Machine>>& machines,
                                       const DeviceNeed& need, const std::stop_token& stop)
{
    if (!trimmed(need.selector).empty() || (machines.size() == 1 && !machines[0]->isRemote()))
        return findTargets(machines, need, stop);
    checkRequirement(need.requirement);
    const std::vector<Survey> surveys = surveyMachines(machines, {}, stop);
    const Device& best = *chooseDevices(surveys, need).front().device;
    std::vector<Target> targets;
    for (const Choice& choice : listDevices(surveys, need)) {
        if (areIdentical(*choice.device, best))
            targets.push_back({machines[choice.machine], *choice.device});
    }
    return targets;
}

std::vector<std::vector<Target>> findTargetsByHost(const std::vector<std::shared_ptr<Machine>>& machines,
                                                   const DeviceNeed& need, const std::stop_token& stop)
{
    checkRequirement(need.requirement);
    const std::vector<Survey> surveys = surveyMachines(machines, {}, stop);
    std::vector<Choice> choices = chooseDevices(surveys, need);
    if (trimmed(need.selector).empty() && machines.size() > 1) {
        const bool simulated = choices[0].device->type == DeviceType::Simulator;
        choices.clear();
        for (std::size_t k = 0; k < surveys.size(); ++k) {
            const std::optional<Choice> own = defaultDevice({&surveys[k], 1}, need.backend);
            if (own && (simulated || own->device->type != DeviceType::Simulator))
                choices.push_back({k, own->platform, own->device});
        }
    }
    std::map<std::string, std::size_t> places;
    std::vector<std::vector<Target>> hosts;
    for (const Choice& choice : choices) {
        const auto [place, isNew] =
            places.emplace(textIn(surveys[choice.machine].host, "host_name"), hosts.size());
        (isNew ? hosts.emplace_back() : hosts[place->second])
            .push_back({machines[choice.machine], *choice.device});
    }
    return hosts;
}

bool areIdentical(const Device& a, const Device& b)
{
    // A driver's library may lie elsewhere on another machine.
    const auto library = [](const Device& device) {
        const std::string& path = device.address.driver.library;
        return path.substr(path.rfind('/') + 1);
    };
    return a.name == b.name && a.address.driver.backend == b.address.driver.backend &&
           library(a) == library(b) && computeUnits(a) == computeUnits(b);
}

} // namespace ks
