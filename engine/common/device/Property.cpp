#include "engine/common/device/Property.h"
#include "engine/common/device/BackendFacts.h"

#include <algorithm>
#include <unordered_map>

namespace ks {

const std::vector<const Property*>& allProperties()
{
    static const std::vector<const Property*> rows = [] {
        std::vector<PropertyTable> tables = {hostProperties()};
        for (const Backend backend : allBackends)
            std::ranges::copy(factsOf(backend).properties, std::back_inserter(tables));
        tables.push_back(derivedProperties());
        std::vector<const Property*> all;
        for (const PropertyTable table : tables) {
            for (const Property& property : table)
                all.push_back(&property);
        }
        std::ranges::stable_sort(all, {}, &Property::group);
        return all;
    }();
    return rows;
}

const Property* findProperty(std::string_view key)
{
    static const auto byKey = [] {
        std::unordered_map<std::string_view, const Property*> map;
        for (const Property* property : allProperties())
            map.emplace(property->key, property);
        return map;
    }();
    const auto found = byKey.find(key);
    return found == byKey.end() ? nullptr : found->second;
}

std::string_view groupTitle(PropertyGroup group)
{
    using enum PropertyGroup;
    switch (group) {
    case Host: return "Host";
    case Libraries: return "Libraries";
    case Identity: return "Identity";
    case TheoreticalPeak: return "Architecture and peak rates";
    case Compute: return "Compute";
    case Memory: return "Memory";
    case Caches: return "Caches and on-chip memory";
    case Sharing: return "Memory shared with the host";
    case Arithmetic: return "Arithmetic";
    case Vectors: return "Vector widths";
    case Atomics: return "Atomics";
    case Images: return "Images and textures";
    case Surfaces: return "Surfaces";
    case Language: return "Language and compiler";
    case Queues: return "Queues and execution";
    case Pipes: return "Pipes";
    case Partitioning: return "Partitioning";
    case Interop: return "Interoperation";
    case Transfer: return "Bus and peers";
    case Board: return "Power, heat and health";
    case Video: return "Video";
    case Extensions: return "Extensions";
    case Other: break;
    }
    return "Other";
}

bool isMomentary(std::string_view key)
{
    // Where a LUID is not valid, NVIDIA's driver returns uninitialised bytes.
    return key == "CL_DEVICE_LUID_KHR" || key == "CL_DEVICE_GLOBAL_FREE_MEMORY_AMD" ||
           key == "CL_DEVICE_PROFILING_TIMER_OFFSET_AMD" || key == "CL_DEVICE_CORE_TEMPERATURE_ALTERA" ||
           key == "CL_DEVICE_P2P_DEVICES_AMD" || key == "NVML_PCIE_LINK_GENERATION";
}

bool isIdentifying(std::string_view key)
{
    const auto has = [&](std::string_view part) { return key.find(part) != std::string_view::npos; };
    return key == "host_name" || has("UUID") || has("SERIAL") || key == "CL_DEVICE_LUID_KHR";
}

} // namespace ks
