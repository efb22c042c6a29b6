#include "engine/common/device/Survey.h"

#include "engine/common/base/Text.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/device/DeviceFacts.h"
#include "engine/common/device/Property.h"
#include "engine/common/device/TheoreticalPeaks.h"

#include <algorithm>

namespace ks {
namespace {

int platformRank(const Platform& platform)
{
    if (platform.devices.empty())
        return platform.error ? 5 : 4;
    if (factsOf(platform.backend).vendor != 0)
        return 0;
    int rank = 3;
    for (const Device& device : platform.devices) {
        if (device.type != DeviceType::Simulator)
            rank = std::min(rank, device.type == DeviceType::Gpu ? 1 : 2);
    }
    return rank;
}

Json orUnknown(std::optional<double> value)
{
    return value ? Json(*value) : Json("unknown");
}

void deriveDevice(Device& device, const std::vector<const Device*>& all)
{
    std::optional<double> bandwidth = theoreticalBandwidth(device);
    bool unitsAgree = true;
    Json twins = Json::array();
    for (const Device* other : all) {
        if (other == &device || !isSameCard(device, *other))
            continue;
        twins.push_back(other->id);
        unitsAgree = unitsAgree && computeUnits(*other) == computeUnits(device);
        if (!bandwidth)
            bandwidth = theoreticalBandwidth(*other);
    }
    const std::string architecture = architectureName(device);
    const std::optional<std::uint64_t> cores = unitsAgree ? coreCount(device) : std::nullopt;
    Json& derived = device.derived;
    derived["architecture"] = architecture.empty() ? "unknown" : architecture;
    derived["cores"] = cores ? Json(*cores) : Json("unknown");
    derived["fp32_flops"] = orUnknown(theoreticalFlops(device, Precision::Fp32));
    derived["fp64_flops"] = orUnknown(theoreticalFlops(device, Precision::Fp64));
    if (const auto half = theoreticalFlops(device, Precision::Fp16))
        derived["fp16_flops"] = *half;
    if (const auto tensor = theoreticalFlops(device, Precision::TensorFp16))
        derived["tensor_fp16_flops"] = *tensor;
    derived["memory_bandwidth"] = orUnknown(bandwidth);
    if (const auto link = theoreticalLinkBandwidth(device))
        derived["pcie_bandwidth"] = *link;
    if (!twins.empty())
        derived["same_card_as"] = twins;
}

/// Also blanks the removed values wherever a driver or a message repeats them.
void scrub(Json& json, const std::vector<std::string>& secrets)
{
    if (json.is_string()) {
        for (const std::string& secret : secrets)
            json = replaced(json.get<std::string>(), secret, "(removed)");
    } else if (json.is_structured()) {
        for (Json& item : json)
            scrub(item, secrets);
    }
}

void removeIdentity(Json& properties, std::map<std::string, std::string>& errors)
{
    Json kept = Json::object();
    std::vector<std::string> secrets;
    for (const auto& [key, value] : properties.items()) {
        if (!isIdentifying(key))
            kept[key] = value;
        else if (key != "host_name" && value.is_string() && value.get<std::string>().size() >= 8)
            secrets.push_back(value.get<std::string>());
    }
    scrub(kept, secrets);
    properties = std::move(kept);
    std::erase_if(errors, [](const auto& error) { return isIdentifying(error.first); });
}

} // namespace

std::vector<const Device*> devicesOf(const Survey& survey)
{
    std::vector<const Device*> devices;
    for (const Platform& platform : survey.platforms) {
        for (const Device& device : platform.devices)
            devices.push_back(&device);
    }
    return devices;
}

void numberPlatforms(Survey& survey)
{
    std::ranges::stable_sort(survey.platforms, {}, platformRank);
    int platformIndex = 0;
    int flatIndex = 0;
    for (Platform& platform : survey.platforms) {
        platform.index = platformIndex++;
        int deviceIndex = 0;
        for (Device& device : platform.devices) {
            device.id = concat(platform.index, ':', deviceIndex++);
            device.index = flatIndex++;
        }
    }
}

void attachCard(Survey& survey, const Json& nvmlProperties)
{
    Device card;
    card.properties = nvmlProperties;
    for (Platform& platform : survey.platforms) {
        for (Device& device : platform.devices) {
            if (isSameCard(device, card))
                device.properties.update(nvmlProperties);
        }
    }
}

std::string displayName(const Device& device)
{
    const std::string board = textIn(device.properties, "CL_DEVICE_BOARD_NAME_AMD");
    return trimmed(board).empty() ? device.name : std::string(trimmed(board));
}

std::string driverName(const Device& device)
{
    const bool isRenamed = !trimmed(textIn(device.properties, "CL_DEVICE_BOARD_NAME_AMD")).empty();
    return isRenamed ? std::string(trimmed(textIn(device.properties, "CL_DEVICE_NAME"))) : device.name;
}

void deriveValues(Survey& survey)
{
    const std::vector<const Device*> all = devicesOf(survey);
    for (Platform& platform : survey.platforms) {
        for (Device& device : platform.devices) {
            device.name = displayName(device);
            device.derived = Json::object();
            deriveDevice(device, all);
        }
    }
}

void anonymise(Survey& survey, const std::string& newName)
{
    if (survey.error && !survey.machine.empty())
        survey.error = replaced(*survey.error, survey.machine, newName);
    survey.machine = newName;
    removeIdentity(survey.host, survey.hostErrors);
    for (Platform& platform : survey.platforms) {
        removeIdentity(platform.properties, platform.errors);
        for (Device& device : platform.devices)
            removeIdentity(device.properties, device.errors);
    }
}

std::string whyEmpty(const Platform& platform)
{
    if (!platform.devices.empty())
        return {};
    if (platform.error)
        return *platform.error;
    if (lowered(platform.name) == "rusticl")
        return "No devices: Rusticl offers only those that RUSTICL_ENABLE names.";
    return "No devices: the driver found no hardware that it supports.";
}

std::vector<std::string> missingBackends(const Survey& survey, std::optional<Backend> only)
{
    std::vector<std::string> notes;
    for (const Backend backend : allBackends) {
        const BackendFacts& facts = factsOf(backend);
        if (only.value_or(backend) != backend)
            continue;
        if (const auto why = survey.hostErrors.find(concat(facts.key, "_loaded"));
            why != survey.hostErrors.end())
            notes.push_back(concat("No ", facts.title, ": ", why->second));
        else if (numberIn(survey.host, concat(facts.key, "_drivers")) == 0U)
            notes.push_back(concat("No ", facts.title,
                                   ": the loader is installed, but no driver is registered with it."));
    }
    return notes;
}

} // namespace ks
