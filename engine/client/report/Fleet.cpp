#include "engine/client/report/Fleet.h"

#include "engine/client/catalog/BenchResult.h"
#include "engine/common/base/Text.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/device/DeviceFacts.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace ks {
namespace {

constexpr double notablySlower = 0.1;

/// A value as text, with numbers for ranking in which larger is better.
struct Reading {
    std::vector<std::uint64_t> rank;
    std::string text;

    auto operator<=>(const Reading&) const = default;
};

/// The text is empty if the device does not report.
struct Trait {
    const char* kind;
    const char* label;
    Reading (*read)(const Device&);
};

Reading numberReading(const Device& device, const char* key, std::string (*words)(std::uint64_t))
{
    const std::optional<std::uint64_t> value = numberIn(device.properties, key);
    return value ? Reading{{*value}, words(*value)} : Reading();
}

Reading switchReading(const Device& device, const char* key)
{
    const auto found = device.properties.find(key);
    if (found == device.properties.end())
        return {};
    return {{}, *found == true || *found == 1 ? "on" : "off"};
}

Reading driverReading(const Device& device)
{
    std::string text = textIn(device.properties, "NVML_DRIVER_VERSION");
    if (text.empty())
        text = textIn(device.properties, "CL_DRIVER_VERSION");
    if (const auto cuda = numberIn(device.properties, "CUDA_DRIVER_VERSION"); text.empty() && cuda)
        text = "CUDA " + releaseText(cudaRelease(*cuda));
    Reading reading{{0}, text};
    for (const char c : text) {
        if (c >= '0' && c <= '9')
            reading.rank.back() = 10 * reading.rank.back() + static_cast<std::uint64_t>(c - '0');
        else if (c == '.')
            reading.rank.push_back(0);
    }
    return reading;
}

/// What a driver keeps for itself varies a little, and a CPU device's memory with the host's load.
Reading memoryReading(const Device& device)
{
    const std::uint64_t bytes =
        numberIn(device.properties, "NVML_MEMORY_TOTAL").value_or(globalMemory(device));
    const std::uint64_t gibibytes = ((bytes >> 29) + 1) / 2;
    return device.type == DeviceType::Gpu ? Reading{{gibibytes}, concat(gibibytes, " GiB")} : Reading();
}

// The link's present generation is left out, since an idle card lowers it.
constexpr Trait traits[] = {
    {"driver", "driver", driverReading},
    {"pcie-width", "PCIe link",
     [](const Device& device) {
         return numberReading(device, "NVML_PCIE_LINK_WIDTH",
                              [](std::uint64_t lanes) { return concat('x', lanes); });
     }},
    {"pcie-generation", "PCIe generation",
     [](const Device& device) {
         return numberReading(device, "NVML_PCIE_MAX_LINK_GENERATION",
                              [](std::uint64_t step) { return concat(step); });
     }},
    {"memory", "memory", memoryReading},
    {"compute-units", "compute units",
     [](const Device& device) { return Reading{{computeUnits(device)}, concat(computeUnits(device))}; }},
    {"power-limit", "power limit",
     [](const Device& device) {
         return numberReading(device, "NVML_POWER_LIMIT",
                              [](std::uint64_t milliwatts) { return concat(milliwatts / 1000, " W"); });
     }},
    {"ecc", "ECC", [](const Device& device) { return switchReading(device, "NVML_ECC_ENABLED"); }},
    {"mig", "MIG", [](const Device& device) { return switchReading(device, "NVML_MIG_ENABLED"); }},
};

std::string modelOf(const Device& device)
{
    return concat(device.name, " (", factsOf(device).title, ')');
}

std::map<std::string, std::uint64_t> inventoryOf(const Survey& survey)
{
    std::map<std::string, std::uint64_t> counts;
    for (const Device* device : devicesOf(survey))
        ++counts[modelOf(*device)];
    return counts;
}

std::multiset<std::string> signatureOf(const Survey& survey)
{
    std::multiset<std::string> signature;
    for (const Platform& platform : survey.platforms) {
        if (platform.error)
            signature.insert("broken " + platform.name);
        for (const Device& device : platform.devices) {
            std::string text = modelOf(device);
            for (const Trait& trait : traits)
                text += '\n' + trait.read(device).text;
            signature.insert(text);
        }
    }
    return signature;
}

template <class Value>
Value usualOf(const std::map<Value, std::size_t>& tally)
{
    return std::ranges::max_element(tally, {},
                                    [](const auto& entry) { return std::tie(entry.second, entry.first); })
        ->first;
}

class FleetSurveyor {
public:
    explicit FleetSurveyor(std::span<const Survey> surveys) : m_surveys(surveys) {}

    Fleet run()
    {
        std::map<std::multiset<std::string>, std::size_t> groups;
        for (std::size_t k = 0; k < m_surveys.size(); ++k) {
            if (const std::optional<std::string>& error = m_surveys[k].error) {
                note(k, "unreachable", *error);
                continue;
            }
            const auto [group, isNew] = groups.emplace(signatureOf(m_surveys[k]), groups.size());
            (isNew ? m_fleet.groups.emplace_back() : m_fleet.groups[group->second]).push_back(k);
            for (const Platform& platform : m_surveys[k].platforms) {
                if (platform.error)
                    note(k, "driver-error", concat(platform.name, ": ", *platform.error));
            }
        }
        std::ranges::stable_sort(m_fleet.groups, std::greater(), &Members::size);
        const std::vector<Members> all = families();
        for (const Members& family : all) {
            if (family.size() == 1 && all[0].size() > 1)
                note(family[0], "other-devices",
                     "unlike any other machine, it has " + inventoryText(m_surveys[family[0]]));
            compareInventories(family);
            compareDevices(family);
        }
        std::ranges::stable_sort(m_fleet.oddities, {}, &Oddity::machine);
        return std::move(m_fleet);
    }

private:
    using Members = std::vector<std::size_t>;

    struct Specimen {
        std::size_t machine;
        const Device* device;
    };

    void note(std::size_t machine, const char* kind, std::string message)
    {
        m_fleet.oddities.push_back({machine, kind, std::move(message)});
    }

    /// By the model of their largest card; the largest family first. A machine with no card at all joins
    /// those with the same processor, unless such machines outnumber them.
    std::vector<Members> families() const
    {
        std::map<std::string, Members> byCard, byProcessor;
        for (std::size_t k = 0; k < m_surveys.size(); ++k) {
            std::pair<std::uint64_t, std::string> card;
            for (const Device* device : devicesOf(m_surveys[k])) {
                if (device->type == DeviceType::Gpu || device->type == DeviceType::Accelerator)
                    card = std::max(card, {computeUnits(*device), device->name});
            }
            if (!m_surveys[k].error)
                (card.second.empty() ? byProcessor[processorOf(k)] : byCard[card.second]).push_back(k);
        }
        std::vector<Members> all;
        for (const auto& [card, members] : byCard)
            all.push_back(members);
        std::ranges::stable_sort(all, std::greater(), &Members::size);
        for (const auto& [processor, members] : byProcessor) {
            const auto kin = std::ranges::find_if(all, [&, &bare = members](const Members& family) {
                return processorOf(family[0]) == processorOf(bare[0]) && family.size() >= bare.size();
            });
            std::ranges::copy(members, std::back_inserter(kin == all.end() ? all.emplace_back() : *kin));
        }
        std::ranges::stable_sort(all, std::greater(), &Members::size);
        return all;
    }

    std::string processorOf(std::size_t machine) const { return textIn(m_surveys[machine].host, "cpu"); }

    void compareInventories(const Members& family)
    {
        std::map<std::string, std::map<std::size_t, std::uint64_t>> counts;
        for (const std::size_t machine : family) {
            for (const auto& [model, count] : inventoryOf(m_surveys[machine]))
                counts[model][machine] = count;
        }
        for (auto& [model, byMachine] : counts) {
            std::map<std::uint64_t, std::size_t> tally;
            for (const std::size_t machine : family)
                ++tally[byMachine[machine]];
            const std::uint64_t usual = usualOf(tally);
            for (const auto& [machine, count] : byMachine) {
                if (count != usual)
                    note(machine, count < usual ? "missing-device" : "extra-device",
                         concat(count < usual ? "missing" : "extra", " device: ", count, " × ", model,
                                ", against ", usual, " on ", counted(tally[usual], "other machine")));
            }
        }
    }

    void compareDevices(const Members& family)
    {
        std::map<std::string, std::vector<Specimen>> byModel;
        for (const std::size_t machine : family) {
            for (const Device* device : devicesOf(m_surveys[machine]))
                byModel[modelOf(*device)].push_back({machine, device});
        }
        for (const auto& [model, specimens] : byModel) {
            for (const Trait& trait : traits)
                compareTrait(trait, specimens);
            compareBenchmarks(specimens);
        }
    }

    /// Devices of one machine that are odd in the same way share a line.
    void compareTrait(const Trait& trait, const std::vector<Specimen>& specimens)
    {
        std::map<Reading, std::size_t> tally;
        std::map<std::pair<std::size_t, Reading>, std::vector<std::string>> ids;
        for (const auto& [machine, device] : specimens) {
            const Reading reading = trait.read(*device);
            if (reading.text.empty())
                continue;
            ++tally[reading];
            // The other API's view of a card would say the same again.
            if (factsOf(*device).vendor != 0 || !hasVendorTwin(machine, *device))
                ids[{machine, reading}].push_back(device->id);
        }
        for (const auto& [key, odd] : ids) {
            if (const Reading usual = usualOf(tally); key.second != usual)
                note(key.first, trait.kind,
                     concat(specimens[0].device->name, " [", join(odd, ", "), "]: ", trait.label, ' ',
                            key.second.text, ", against ", usual.text, " on ",
                            counted(tally[usual], "other device")));
        }
    }

    bool hasVendorTwin(std::size_t machine, const Device& device) const
    {
        return std::ranges::any_of(devicesOf(m_surveys[machine]), [&](const Device* other) {
            return factsOf(*other).vendor != 0 && isSameCard(*other, device);
        });
    }

    /// Slower means: by a tenth against the median, which lies outside its own interval.
    void compareBenchmarks(const std::vector<Specimen>& specimens)
    {
        std::map<const Benchmark*, std::vector<std::pair<Specimen, BenchResult>>> measured;
        for (const Specimen& specimen : specimens) {
            for (BenchResult& result : resultsOf(*specimen.device)) {
                if (result.ok() && result.value > 0 && std::isfinite(result.value))
                    measured[result.benchmark].emplace_back(specimen, std::move(result));
            }
        }
        for (auto& [benchmark, results] : measured) {
            const auto speed = [isTime = benchmark->isTime()](double value) {
                return isTime ? 1 / value : value;
            };
            std::ranges::sort(results, {}, [&](const auto& entry) { return speed(entry.second.value); });
            const double median = results[results.size() / 2].second.value;
            for (const auto& [specimen, result] : results) {
                const double loss = 1 - speed(result.value) / speed(median);
                if (loss > notablySlower && !(result.low <= median && median <= result.high))
                    note(specimen.machine, "benchmark",
                         concat(specimen.device->name, " [", specimen.device->id, "]: ", benchmark->name,
                                " is ", fixedText(100 * loss, 0), "% slower, ",
                                figureText(*benchmark, result.value), " against a median of ",
                                figureText(*benchmark, median)));
            }
        }
    }

    std::span<const Survey> m_surveys;
    Fleet m_fleet;
};

} // namespace

Fleet surveyFleet(std::span<const Survey> surveys)
{
    return FleetSurveyor(surveys).run();
}

std::string inventoryText(const Survey& survey)
{
    std::vector<std::string> parts;
    for (const auto& [model, count] : inventoryOf(survey))
        parts.push_back(concat(count, " × ", model));
    return parts.empty() ? "no devices" : join(parts, ", ");
}

} // namespace ks
