#include "engine/common/device/DeviceFacts.h"

#include "engine/common/base/Text.h"

#include <algorithm>
#include <charconv>
#include <cstdio>

namespace ks {
namespace {

std::optional<std::uint64_t> asCount(const Json& value)
{
    if (value.is_boolean())
        return value.get<bool>() ? 1 : 0;
    if (value.is_number_unsigned() || (value.is_number_integer() && value.get<std::int64_t>() >= 0))
        return value.get<std::uint64_t>();
    return std::nullopt;
}

std::uint64_t firstNumber(const Device& device, std::initializer_list<std::string_view> keys)
{
    for (const std::string_view key : keys) {
        if (const auto number = numberIn(device.properties, key))
            return *number;
    }
    return 0;
}

std::string pciAddressFrom(const Device& device, const char* domain, const char* bus, const char* slot)
{
    if (!device.properties.contains(bus))
        return {};
    const auto part = [&](const char* key) { return static_cast<unsigned>(firstNumber(device, {key})); };
    return pciAddressText(part(domain), part(bus), part(slot), 0);
}

} // namespace

std::optional<std::uint64_t> numberIn(const Json& properties, std::string_view key)
{
    const auto found = properties.find(key);
    return found == properties.end() ? std::nullopt : asCount(*found);
}

std::string textIn(const Json& properties, std::string_view key)
{
    const auto found = properties.find(key);
    return found != properties.end() && found->is_string() ? found->get<std::string>() : std::string();
}

bool listHas(const Json& properties, std::string_view key, std::string_view name)
{
    const auto found = properties.find(key);
    return found != properties.end() && found->is_array() &&
           std::ranges::any_of(*found, [&](const Json& item) {
               return item.is_string() ? item.get_ref<const std::string&>() == name
                                       : textIn(item, "name") == name;
           });
}

Release parseRelease(std::string_view text)
{
    Release release;
    const std::size_t start = text.find_first_of("0123456789");
    if (start == std::string_view::npos)
        return release;
    const char* end = text.data() + text.size();
    const char* rest = std::from_chars(text.data() + start, end, release.major).ptr;
    if (rest != end && *rest == '.')
        std::from_chars(rest + 1, end, release.minor);
    return release;
}

Release cudaRelease(std::uint64_t packed)
{
    return {static_cast<int>(packed / 1000 % 1000), static_cast<int>(packed % 1000 / 10)};
}

std::string releaseText(Release release)
{
    return concat(release.major, '.', release.minor);
}

std::string_view deviceTypeKey(DeviceType type)
{
    switch (type) {
    case DeviceType::Gpu: return "gpu";
    case DeviceType::Cpu: return "cpu";
    case DeviceType::Accelerator: return "accelerator";
    case DeviceType::Simulator: return "simulator";
    case DeviceType::Other: break;
    }
    return "other";
}

std::string deviceTypeTitle(const Device& device)
{
    switch (device.type) {
    case DeviceType::Gpu: return isIntegrated(device) ? "Integrated GPU" : "GPU";
    case DeviceType::Cpu: return "CPU";
    case DeviceType::Accelerator: return "Accelerator";
    case DeviceType::Simulator: return "Simulator";
    case DeviceType::Other: break;
    }
    return "Other";
}

DeviceType openClDeviceType(const Json& properties)
{
    const bool cpu = listHas(properties, "CL_DEVICE_TYPE", "CL_DEVICE_TYPE_CPU");
    const bool gpu = listHas(properties, "CL_DEVICE_TYPE", "CL_DEVICE_TYPE_GPU");
    if ((cpu && gpu) || contains(textIn(properties, "CL_DEVICE_NAME"), "Oclgrind"))
        return DeviceType::Simulator;
    if (cpu || gpu)
        return gpu ? DeviceType::Gpu : DeviceType::Cpu;
    return listHas(properties, "CL_DEVICE_TYPE", "CL_DEVICE_TYPE_ACCELERATOR") ? DeviceType::Accelerator
                                                                               : DeviceType::Other;
}

bool hasExtension(const Device& device, std::string_view name)
{
    return listHas(device.properties, "CL_DEVICE_EXTENSIONS", name) ||
           listHas(device.properties, "CL_DEVICE_OPENCL_C_FEATURES", name);
}

bool isIntegrated(const Device& device)
{
    return firstNumber(device, {"CU_DEVICE_ATTRIBUTE_INTEGRATED", "CL_DEVICE_INTEGRATED_MEMORY_NV",
                                "CL_DEVICE_HOST_UNIFIED_MEMORY"}) != 0;
}

Release openClVersion(const Device& device)
{
    return parseRelease(textIn(device.properties, "CL_DEVICE_VERSION"));
}

Release computeCapability(const Device& device)
{
    return {static_cast<int>(firstNumber(device, {"CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR",
                                                  "CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV"})),
            static_cast<int>(firstNumber(device, {"CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR",
                                                  "CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV"}))};
}

std::uint64_t computeUnits(const Device& device)
{
    return firstNumber(device, {"CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT", "CL_DEVICE_MAX_COMPUTE_UNITS"});
}

double clockHertz(const Device& device)
{
    if (const auto kilohertz = numberIn(device.properties, "CU_DEVICE_ATTRIBUTE_CLOCK_RATE"))
        return 1e3 * static_cast<double>(*kilohertz);
    return 1e6 * static_cast<double>(firstNumber(device, {"CL_DEVICE_MAX_CLOCK_FREQUENCY"}));
}

std::uint64_t globalMemory(const Device& device)
{
    return firstNumber(device, {"CU_DEVICE_TOTAL_MEMORY", "CL_DEVICE_GLOBAL_MEM_SIZE"});
}

std::uint64_t localMemory(const Device& device)
{
    return firstNumber(device,
                       {"CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN",
                        "CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK", "CL_DEVICE_LOCAL_MEM_SIZE"});
}

std::uint64_t maxGroupSize(const Device& device)
{
    return firstNumber(device,
                       {"CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK", "CL_DEVICE_MAX_WORK_GROUP_SIZE"});
}

std::vector<std::uint64_t> maxGroupExtent(const Device& device)
{
    std::vector<std::uint64_t> extent;
    for (const char axis : {'X', 'Y', 'Z'}) {
        if (const auto size = numberIn(device.properties, concat("CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_", axis)))
            extent.push_back(*size);
    }
    if (const auto sizes = device.properties.find("CL_DEVICE_MAX_WORK_ITEM_SIZES");
        sizes != device.properties.end()) {
        for (const Json& size : *sizes)
            extent.push_back(asCount(size).value_or(0));
    }
    return extent;
}

std::string uuidText(const unsigned char (&bytes)[16])
{
    std::string text;
    for (int i = 0; i < 16; ++i) {
        if (i == 4 || i == 6 || i == 8 || i == 10)
            text += '-';
        text += "0123456789abcdef"[bytes[i] >> 4];
        text += "0123456789abcdef"[bytes[i] & 15];
    }
    return text;
}

std::string pciAddressText(unsigned domain, unsigned bus, unsigned slot, unsigned function)
{
    char text[40];
    std::snprintf(text, sizeof text, "%04x:%02x:%02x.%x", domain, bus, slot, function);
    return text;
}

std::string cardUuid(const Device& device)
{
    for (const char* key : {"CU_DEVICE_UUID", "CL_DEVICE_UUID_KHR", "NVML_UUID"}) {
        const std::string uuid = replaced(lowered(textIn(device.properties, key)), "gpu-", "");
        // Some drivers answer with zeros for every device.
        if (uuid.find_first_not_of("0-") != std::string::npos)
            return uuid;
    }
    return {};
}

std::string pciAddress(const Device& device)
{
    for (const char* key : {"CL_DEVICE_PCI_BUS_INFO_KHR", "CL_DEVICE_TOPOLOGY_AMD", "NVML_PCI_ADDRESS"}) {
        if (const std::string address = textIn(device.properties, key); !address.empty())
            return address;
    }
    if (device.properties.contains("CU_DEVICE_ATTRIBUTE_PCI_BUS_ID"))
        return pciAddressFrom(device, "CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID", "CU_DEVICE_ATTRIBUTE_PCI_BUS_ID",
                              "CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID");
    return pciAddressFrom(device, "CL_DEVICE_PCI_DOMAIN_ID_NV", "CL_DEVICE_PCI_BUS_ID_NV",
                          "CL_DEVICE_PCI_SLOT_ID_NV");
}

bool isSameCard(const Device& a, const Device& b)
{
    const std::string uuidA = cardUuid(a);
    const std::string uuidB = cardUuid(b);
    if (!uuidA.empty() && uuidA == uuidB)
        return true;
    // Two vendors' drivers invent different UUIDs for one card. NVIDIA's agree, and its MIG instances
    // share an address.
    const auto isNvidia = [](const Device& device) {
        return computeCapability(device) || device.properties.contains("NVML_UUID");
    };
    if (!uuidA.empty() && !uuidB.empty() && isNvidia(a) && isNvidia(b))
        return false;
    const std::string address = pciAddress(a);
    return !address.empty() && address == pciAddress(b);
}

} // namespace ks
