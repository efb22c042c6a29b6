#include "engine/client/catalog/Selector.h"

#include "engine/client/catalog/Requirement.h"
#include "engine/common/base/Error.h"
#include "engine/common/base/Text.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/device/DeviceFacts.h"

#include <algorithm>

namespace ks {
namespace {

using Choices = std::vector<Choice>;
using Surveys = std::vector<const Survey*>;

Surveys pointersTo(std::span<const Survey> surveys)
{
    Surveys pointers;
    for (const Survey& survey : surveys)
        pointers.push_back(&survey);
    return pointers;
}

Choices everyDevice(const Surveys& surveys)
{
    Choices all;
    for (std::size_t machine = 0; machine < surveys.size(); ++machine) {
        for (const Platform& platform : surveys[machine]->platforms) {
            for (const Device& device : platform.devices)
                all.push_back({machine, &platform, &device});
        }
    }
    return all;
}

bool isClass(const std::string& selector)
{
    return selector.empty() || selector == "all" || selector == "cuda" || selector == "opencl" ||
           selector == "gpu" || selector == "cpu";
}

bool matches(const Choice& choice, const std::string& selector)
{
    const Device& device = *choice.device;
    if (isClass(selector)) {
        // A simulator stands in for either kind of processor when there is nothing else.
        const bool isKind = selector == "gpu" || selector == "cpu";
        return selector.empty() || selector == "all" || selector == factsOf(choice.platform->backend).key ||
               selector == deviceTypeKey(device.type) || (isKind && device.type == DeviceType::Simulator);
    }
    const std::vector<std::string> parts = split(selector, ':');
    if (parts.size() == 2 && parseInteger(parts[0]) && parseInteger(parts[1]))
        return device.id == concat(*parseInteger(parts[0]), ':', *parseInteger(parts[1]));
    if (const auto index = parseInteger(selector))
        return device.index == *index;
    const std::string part = selector.starts_with("name:") ? selector.substr(5) : selector;
    return contains(lowered(device.name), part) || contains(lowered(driverName(device)), part) ||
           contains(lowered(choice.platform->name), part);
}

int classRank(const Device& device)
{
    switch (device.type) {
    case DeviceType::Gpu: return isIntegrated(device) ? 4 : 5;
    case DeviceType::Cpu: return 3;
    case DeviceType::Accelerator: return 2;
    case DeviceType::Other: return 1;
    case DeviceType::Simulator: break;
    }
    return 0;
}

Choice best(const Choices& choices)
{
    return *std::ranges::max_element(choices, {}, [](const Choice& choice) {
        const Device& device = *choice.device;
        const bool usable = numberIn(device.properties, "CL_DEVICE_AVAILABLE").value_or(1) != 0;
        return std::tuple(usable, classRank(device), computeUnits(device), factsOf(device).vendor != 0);
    });
}

std::string inventoryLine(const Surveys& surveys, const Choice& choice)
{
    return concat("\n  ", surveys.size() > 1 ? surveys[choice.machine]->machine + " " : "", choice.device->id,
                  "  ", choice.device->name, " (", factsOf(choice.platform->backend).title, ", index ",
                  choice.device->index, ")");
}

[[noreturn]] void failWithInventory(const Surveys& surveys, std::string message, const DeviceNeed& need)
{
    const Choices all = everyDevice(surveys);
    message += all.empty() ? "" : "; the devices are:";
    for (const Choice& choice : all)
        message += inventoryLine(surveys, choice);
    for (const Survey* survey : surveys) {
        if (survey->error)
            message += concat("\n", survey->machine, ": ", *survey->error);
        for (const Platform& platform : survey->platforms) {
            if (platform.error)
                message += concat("\n", platform.name, ": ", *platform.error);
        }
        for (const std::string& note : missingBackends(*survey, all.empty() ? std::nullopt : need.backend)) {
            if (all.empty() || need.backend)
                message += "\n" + note;
        }
    }
    if (all.empty() || need.backend)
        message += "\n'kernelscope doctor' says why a device may be missing.";
    fail(Cause::NoDevice, message);
}

Choices candidates(const Surveys& surveys, const DeviceNeed& need, bool keepSimulators)
{
    checkRequirement(need.requirement);
    const std::string selector = lowered(trimmed(need.selector));
    Choices choices = everyDevice(surveys);
    std::erase_if(choices, [&](const Choice& choice) {
        return !matches(choice, selector) || (need.backend && choice.platform->backend != *need.backend);
    });
    if (choices.empty()) {
        const std::string kind = need.backend ? concat(factsOf(*need.backend).title, " device") : "device";
        failWithInventory(surveys,
                          selector.empty() ? "there is no " + kind
                                           : concat("no ", kind, " matches '", need.selector, "'"),
                          need);
    }

    std::string reasons;
    std::erase_if(choices, [&](const Choice& choice) {
        const std::string unmet = unmetRequirement(*choice.device, need.requirement);
        if (!unmet.empty())
            reasons += concat(inventoryLine(surveys, choice), " does not meet ", unmet);
        return !unmet.empty();
    });
    if (choices.empty())
        fail(Cause::NoDevice, concat("no device meets '", need.requirement, "':", reasons));

    const auto isSimulator = [](const Choice& choice) {
        return choice.device->type == DeviceType::Simulator;
    };
    const bool byKind = selector == "gpu" || selector == "cpu";
    if (isClass(selector) && (byKind || !keepSimulators)) {
        const Choices candidates = byKind ? everyDevice(surveys) : choices;
        if (!std::ranges::all_of(candidates, isSimulator))
            std::erase_if(choices, isSimulator);
    }
    if (choices.empty())
        failWithInventory(surveys, concat("no device matches '", need.selector, "'"), need);
    return choices;
}

} // namespace

std::vector<Choice> chooseDevices(std::span<const Survey> surveys, const DeviceNeed& need)
{
    return chooseDevices(pointersTo(surveys), need);
}

std::vector<Choice> chooseDevices(const Surveys& surveys, const DeviceNeed& need)
{
    const Choices choices = candidates(surveys, need, false);
    return trimmed(need.selector).empty() ? Choices{best(choices)} : choices;
}

std::vector<Choice> listDevices(std::span<const Survey> surveys, const DeviceNeed& need)
{
    return candidates(pointersTo(surveys), need, true);
}

std::optional<Choice> defaultDevice(std::span<const Survey> surveys, std::optional<Backend> backend)
{
    Choices choices = everyDevice(pointersTo(surveys));
    std::erase_if(choices,
                  [&](const Choice& choice) { return backend && choice.platform->backend != *backend; });
    return choices.empty() ? std::nullopt : std::optional(best(choices));
}

} // namespace ks
