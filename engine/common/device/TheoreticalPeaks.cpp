#include "engine/common/device/TheoreticalPeaks.h"

#include "engine/common/base/Text.h"
#include "engine/common/device/DeviceFacts.h"

namespace ks {
namespace {

/// Fused multiply-adds that one compute unit finishes in a cycle; 0 where absent or unknown.
struct Chip {
    Release capability;
    const char* name = "";
    int fp32 = 0;
    int fp64 = 0;
    int fp16 = 0;
    int tensorFp16 = 0;
    int cores = 0; ///< Where a core does more than one fp32 operation in a cycle.
    bool accumulatesSlowly =
        false; ///< Tensor cores that add in fp32, as our kernels do, run at half the rate.
};

// Kepler 3.5 was sold with 8 and with 64 double lanes.
constexpr Chip nvidiaChips[] = {
    {{3, 0}, "Kepler", 192, 8},
    {{3, 2}, "Kepler", 192, 8},
    {{3, 5}, "Kepler", 192},
    {{3, 7}, "Kepler", 192, 64},
    {{5, 0}, "Maxwell", 128, 4},
    {{5, 2}, "Maxwell", 128, 4},
    {{5, 3}, "Maxwell", 128, 4, 256},
    {{6, 0}, "Pascal", 64, 32, 128},
    {{6, 1}, "Pascal", 128, 4, 2},
    {{6, 2}, "Pascal", 128, 4, 256},
    {{7, 0}, "Volta", 64, 32, 128, 512},
    {{7, 2}, "Volta", 64, 0, 128, 512},
    {{7, 5}, "Turing", 64, 2, 128, 512},
    {{8, 0}, "Ampere", 64, 32, 256, 1024},
    {{8, 6}, "Ampere", 128, 2, 128, 512},
    {{8, 7}, "Ampere", 128},
    {{8, 9}, "Ada Lovelace", 128, 2, 128, 512},
    {{9, 0}, "Hopper", 128, 64, 256, 2048},
    {{10, 0}, "Blackwell", 128, 64, 0, 4096},
    {{10, 3}, "Blackwell", 128},
    {{11, 0}, "Blackwell", 128},
    {{12, 0}, "Blackwell", 128, 2, 128, 512},
    {{12, 1}, "Blackwell", 128},
};

/// 10 for "gfx1030", and 9 for "gfx906:xnack-".
std::uint64_t generationOf(std::string_view chip)
{
    const std::string_view number = chip.substr(0, chip.find_first_of(":-+"));
    const auto generation = number.starts_with("gfx") && number.size() > 5
                                ? parseInteger(number.substr(3, number.size() - 5))
                                : std::nullopt;
    return static_cast<std::uint64_t>(generation.value_or(0));
}

Chip amdChip(const Device& device)
{
    // Plain clinfo from AMD gives only the chip's name, which is "gfx942:sramecc+:xnack-" or the like.
    const std::string chip = textIn(device.properties, "CL_DEVICE_NAME");
    if (chip.starts_with("gfx942") || chip.starts_with("gfx941") || chip.starts_with("gfx940") ||
        chip.starts_with("gfx950"))
        return {
            .name = chip.starts_with("gfx950") ? "CDNA 4" : "CDNA 3", .fp32 = 128, .fp64 = 64, .cores = 64};
    if (chip.starts_with("gfx90a") || chip.starts_with("gfx908"))
        return {{}, chip.starts_with("gfx90a") ? "CDNA 2" : "CDNA", 64, chip.starts_with("gfx90a") ? 64 : 32};
    const std::uint64_t generation =
        numberIn(device.properties, "CL_DEVICE_GFXIP_MAJOR_AMD").value_or(generationOf(chip));
    if (generation >= 6 && generation <= 9)
        return {{}, generation == 9 ? "GCN 5 or CDNA" : "GCN", 64};
    // Some drivers count RDNA's compute units and others its pairs of them, so its lanes stay unknown.
    if (generation >= 10 && generation <= 12)
        return {{}, generation == 10 ? "RDNA 1 or 2" : generation == 11 ? "RDNA 3" : "RDNA 4"};
    return {};
}

Chip chipOf(const Device& device)
{
    const Release capability = computeCapability(device);
    for (Chip chip : nvidiaChips) {
        if (chip.capability != capability)
            continue;
        // Only some Turing chips have tensor cores.
        if (capability == Release{7, 5} && !contains(device.name, "RTX") && !contains(device.name, "Tesla"))
            chip.tensorFp16 = 0;
        chip.accumulatesSlowly = contains(device.name, "GeForce");
        return chip;
    }
    return amdChip(device);
}

int lanes(const Chip& chip, Precision precision)
{
    const auto since = [&](Release first, int count) { return chip.capability >= first ? count : 0; };
    const int tensor = chip.tensorFp16 / (chip.accumulatesSlowly ? 2 : 1);
    switch (precision) {
    case Precision::Fp16: return chip.fp16;
    case Precision::Fp32: return chip.fp32;
    case Precision::Fp64: return chip.fp64;
    case Precision::TensorFp16: return tensor;
    case Precision::TensorBf16: return since({8, 0}, tensor);
    case Precision::TensorTf32: return since({8, 0}, tensor / 2);
    case Precision::TensorFp8: return since({8, 9}, tensor * 2);
    case Precision::TensorInt8: return since({7, 2}, chip.tensorFp16 * 2);
    }
    return 0;
}

std::optional<double> positive(double value)
{
    return value > 0 ? std::optional(value) : std::nullopt;
}

double doubleIn(const Device& device, std::string_view key)
{
    return static_cast<double>(numberIn(device.properties, key).value_or(0));
}

} // namespace

std::string architectureName(const Device& device)
{
    return chipOf(device).name;
}

std::optional<std::uint64_t> coreCount(const Device& device)
{
    const Chip chip = chipOf(device);
    const std::uint64_t cores =
        computeUnits(device) * static_cast<std::uint64_t>(chip.cores > 0 ? chip.cores : chip.fp32);
    return cores > 0 ? std::optional(cores) : std::nullopt;
}

std::optional<double> theoreticalFlops(const Device& device, Precision precision)
{
    // A survey says so when two drivers disagree on the card's compute units.
    if (textIn(device.derived, "cores") == "unknown")
        return std::nullopt;
    return positive(2.0 * lanes(chipOf(device), precision) * static_cast<double>(computeUnits(device)) *
                    clockHertz(device));
}

std::optional<double> theoreticalBandwidth(const Device& device)
{
    // OpenCL does not report, but a survey copies the figure from the same card under CUDA.
    if (const auto known = device.derived.find("memory_bandwidth");
        known != device.derived.end() && known->is_number())
        return positive(known->get<double>());
    return positive(2e3 * doubleIn(device, "CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE") *
                    doubleIn(device, "CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH") / 8);
}

std::optional<double> theoreticalLinkBandwidth(const Device& device)
{
    // Transfers a second in one lane, times the share of bits that the line code leaves for data.
    constexpr double bitsPerLane[] = {
        0, 2.5e9 * 0.8, 5e9 * 0.8, 8e9 * 128 / 130, 16e9 * 128 / 130, 32e9 * 128 / 130, 64e9 * 242 / 256};
    const std::uint64_t generation = numberIn(device.properties, "NVML_PCIE_MAX_LINK_GENERATION").value_or(0);
    if (generation >= std::size(bitsPerLane))
        return std::nullopt;
    return positive(bitsPerLane[generation] / 8 * doubleIn(device, "NVML_PCIE_LINK_WIDTH"));
}

} // namespace ks
