// Reads from NVML what the compute APIs do not report: the link, the power limit, and what a card is doing.
#include "engine/backends/cuda/runtime/CudaServices.h"
#include "engine/backends/cuda/runtime/NvmlApi.h"
#include "engine/common/device/PropertyDecoding.h"
#include "engine/common/protocol/SurveyRequests.h"

namespace ks {
namespace {

/// For a call whose last parameter receives the answer. Cards differ in what they offer, so a missing answer
/// is not an error.
template <class T, class Function, class... Arguments>
std::optional<T> reading(Function call, Arguments... arguments)
{
    T value{};
    return call(arguments..., &value) == 0 ? std::optional(value) : std::nullopt;
}

template <class Function, class... Arguments>
std::optional<std::string> textReading(Function call, Arguments... arguments)
{
    char text[128] = {};
    return call(arguments..., text, sizeof text - 1) == 0 ? std::optional(cleanText(text)) : std::nullopt;
}

std::optional<bool> asFlag(std::optional<unsigned> value)
{
    return value ? std::optional(*value != 0) : std::nullopt;
}

std::optional<double> scaled(std::optional<unsigned> value, double factor)
{
    return value ? std::optional(*value * factor) : std::nullopt;
}

Json describeCard(nv::Card card)
{
    const NvmlApi& api = nvml();
    Json properties = Json::object();
    const auto put = [&](const char* key, const auto& value) {
        if (value)
            properties[key] = *value;
    };
    const auto presentMode = [&](auto call) {
        unsigned present = 0, pending = 0;
        return call(card, &present, &pending) == 0 ? std::optional(present != 0) : std::nullopt;
    };
    constexpr int slowdown = 1, corrected = 0, uncorrected = 1, sinceLoad = 0;
    put("NVML_UUID", textReading(api.uuid, card));
    put("NVML_SERIAL", textReading(api.serial, card));
    put("NVML_DRIVER_VERSION", textReading(api.driverVersion));
    put("NVML_VBIOS_VERSION", textReading(api.vbios, card));
    put("NVML_MAX_SM_CLOCK", reading<unsigned>(api.maxClock, card, nv::smClock));
    put("NVML_MAX_MEMORY_CLOCK", reading<unsigned>(api.maxClock, card, nv::memoryClock));
    if (const auto memory = reading<nv::Memory>(api.memory, card))
        properties["NVML_MEMORY_TOTAL"] = memory->total;
    if (const auto pci = reading<nv::PciInfo>(api.pciInfo, card))
        properties["NVML_PCI_ADDRESS"] = pciAddressText(pci->domain, pci->bus, pci->device, 0);
    put("NVML_PCIE_LINK_GENERATION", reading<unsigned>(api.linkGeneration, card));
    put("NVML_PCIE_MAX_LINK_GENERATION", reading<unsigned>(api.maxLinkGeneration, card));
    put("NVML_PCIE_LINK_WIDTH", reading<unsigned>(api.linkWidth, card));
    put("NVML_PCIE_MAX_LINK_WIDTH", reading<unsigned>(api.maxLinkWidth, card));
    put("NVML_POWER_LIMIT", reading<unsigned>(api.powerLimit, card));
    put("NVML_DEFAULT_POWER_LIMIT", reading<unsigned>(api.defaultPowerLimit, card));
    put("NVML_SLOWDOWN_TEMPERATURE", reading<unsigned>(api.temperatureThreshold, card, slowdown));
    put("NVML_ECC_ENABLED", presentMode(api.eccMode));
    put("NVML_ECC_CORRECTED_ERRORS", reading<unsigned long long>(api.eccErrors, card, corrected, sinceLoad));
    put("NVML_ECC_UNCORRECTED_ERRORS",
        reading<unsigned long long>(api.eccErrors, card, uncorrected, sinceLoad));
    put("NVML_PERSISTENCE_MODE", asFlag(reading<unsigned>(api.persistence, card)));
    put("NVML_MIG_ENABLED", presentMode(api.migMode));
    put("NVML_DISPLAY_ACTIVE", asFlag(reading<unsigned>(api.displayActive, card)));
    return properties;
}

DriverAnswer describeCards(const DescribeDriver&, Call&)
{
    DriverAnswer answer;
    try {
        const unsigned count = reading<unsigned>(nvml().count).value_or(0);
        answer.host["nvml_loaded"] = true;
        for (unsigned index = 0; index < count; ++index) {
            if (const auto card = reading<nv::Card>(nvml().byIndex, index))
                answer.cards.push_back(describeCard(*card));
        }
    } catch (const Failure& failure) {
        answer.host["nvml_loaded"] = false;
        answer.hostErrors["nvml_loaded"] = failure.error().message;
    }
    return answer;
}

CardSample sampleCard(const SampleCard& request, Call&)
{
    const NvmlApi& api = nvml();
    nv::Card card = nullptr;
    if (const int code = api.byUuid(request.uuid.c_str(), &card))
        fail(Cause::Driver, "NVML cannot reach the card: " + api.describe(code));
    CardSample sample;
    if (const auto busy = reading<nv::Utilization>(api.utilization, card)) {
        sample.load = busy->gpu;
        sample.memoryLoad = busy->memory;
    }
    if (const auto memory = reading<nv::Memory>(api.memory, card)) {
        sample.memoryUsed = static_cast<double>(memory->used);
        sample.memoryTotal = static_cast<double>(memory->total);
    }
    sample.clock = scaled(reading<unsigned>(api.clock, card, nv::smClock), 1e6);
    sample.memoryClock = scaled(reading<unsigned>(api.clock, card, nv::memoryClock), 1e6);
    sample.temperature = scaled(reading<unsigned>(api.temperature, card, 0), 1);
    sample.power = scaled(reading<unsigned>(api.power, card), 1e-3);
    return sample;
}

} // namespace

void serveNvml(Server& server)
{
    server.on<DescribeDriver>(describeCards);
    server.on<SampleCard>(sampleCard);
}

} // namespace ks
