#include "engine/common/device/Property.h"

namespace ks {
namespace nvmlTable {

using enum PropertyForm;
using enum PropertyGroup;
using enum PropertyUnit;

// clang-format off
constexpr Property nvmlRows[] = {
    {"NVML_UUID", 0, Special, "", Identity, Plain, "UUID in NVML", "The card's name for nvidia-smi and CUDA_VISIBLE_DEVICES."},
    {"NVML_SERIAL", 0, Special, "", Identity, Plain, "Serial number", "The number that is printed on the board."},
    {"NVML_DRIVER_VERSION", 0, Special, "", Identity, Plain, "NVIDIA driver", "The release of the kernel driver."},
    {"NVML_VBIOS_VERSION", 0, Special, "", Identity, Plain, "VBIOS", "The release of the card's firmware."},

    {"NVML_MAX_SM_CLOCK", 0, Special, "", Compute, MHz, "Highest SM clock", "The top of the range in which the clock may boost."},

    {"NVML_MAX_MEMORY_CLOCK", 0, Special, "", Memory, MHz, "Highest memory clock", "The top of the memory clock's range."},
    {"NVML_MEMORY_TOTAL", 0, Special, "", Memory, ByteCount, "Installed memory", "All the card's memory, with what the driver keeps for itself."},

    {"NVML_PCI_ADDRESS", 0, Special, "", Transfer, Plain, "PCI address in NVML", "Domain, bus, device and function, as lspci shows them."},
    {"NVML_PCIE_LINK_GENERATION", 0, Special, "", Transfer, Plain, "PCIe generation now", "The link's present speed step; an idle card may drop to a lower one."},
    {"NVML_PCIE_MAX_LINK_GENERATION", 0, Special, "", Transfer, Plain, "PCIe generation at most", "The highest step that card and slot have in common."},
    {"NVML_PCIE_LINK_WIDTH", 0, Special, "", Transfer, Plain, "PCIe lanes now", "The lanes in use; fewer than the most suggests a narrow slot or a riser."},
    {"NVML_PCIE_MAX_LINK_WIDTH", 0, Special, "", Transfer, Plain, "PCIe lanes at most", "The lanes that the card can use."},

    {"NVML_POWER_LIMIT", 0, Special, "", Board, Milliwatts, "Power limit", "The card slows down to stay under this."},
    {"NVML_DEFAULT_POWER_LIMIT", 0, Special, "", Board, Milliwatts, "Default power limit", "The limit that the card starts with."},
    {"NVML_SLOWDOWN_TEMPERATURE", 0, Special, "", Board, Celsius, "Slowdown temperature", "Above this the hardware cuts its clocks."},
    {"NVML_ECC_ENABLED", 0, Special, "", Board, Plain, "ECC enabled", "Whether memory errors are being corrected."},
    {"NVML_ECC_CORRECTED_ERRORS", 0, Special, "", Board, Plain, "Corrected memory errors", "Flipped bits that were fixed since the driver was loaded."},
    {"NVML_ECC_UNCORRECTED_ERRORS", 0, Special, "", Board, Plain, "Uncorrected memory errors", "Errors that could not be fixed since the driver was loaded."},
    {"NVML_PERSISTENCE_MODE", 0, Special, "", Board, Plain, "Persistence mode", "Whether the driver stays ready between programs, so that they start sooner."},
    {"NVML_MIG_ENABLED", 0, Special, "", Board, Plain, "Multi-instance GPU (MIG)", "Whether the card is split into isolated smaller GPUs."},
    {"NVML_DISPLAY_ACTIVE", 0, Special, "", Board, Plain, "Drives a display", "Whether a screen depends on this card, so that a long kernel would freeze it."},
};
// clang-format on

} // namespace nvmlTable

PropertyTable nvmlProperties()
{
    return nvmlTable::nvmlRows;
}

} // namespace ks
