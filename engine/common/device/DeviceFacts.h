// Facts about any device, whichever API describes it. What a device does not report is 0 or empty.
#pragma once

#include "engine/common/device/Device.h"

#include <cstdint>
#include <string_view>

namespace ks {

/// These accept a value of any type, since properties also come from files.
std::optional<std::uint64_t> numberIn(const Json& properties, std::string_view key);
std::string textIn(const Json& properties, std::string_view key);
/// Whether a list holds that name, plain or with a version.
bool listHas(const Json& properties, std::string_view key, std::string_view name);

struct Release {
    int major = 0;
    int minor = 0;

    explicit operator bool() const { return major > 0; }
    auto operator<=>(const Release&) const = default;
    KS_FIELDS(major, minor)
};

Release parseRelease(std::string_view text); ///< The first "major.minor" or "major" in the text.
Release cudaRelease(std::uint64_t packed);   ///< 12040 is 12.4.
std::string releaseText(Release release);

std::string_view deviceTypeKey(DeviceType type);   ///< "gpu"
std::string deviceTypeTitle(const Device& device); ///< "Integrated GPU"
/// The type that OpenCL's properties show; a device that claims several is a simulator.
DeviceType openClDeviceType(const Json& properties);

bool hasExtension(const Device& device, std::string_view name); ///< Or OpenCL C feature.
bool isIntegrated(const Device& device);
Release openClVersion(const Device& device);
Release computeCapability(const Device& device);
std::uint64_t computeUnits(const Device& device);
double clockHertz(const Device& device);
std::uint64_t globalMemory(const Device& device);
std::uint64_t localMemory(const Device& device);
std::uint64_t maxGroupSize(const Device& device);
std::vector<std::uint64_t> maxGroupExtent(const Device& device);

std::string uuidText(const unsigned char (&bytes)[16]);
std::string pciAddressText(unsigned domain, unsigned bus, unsigned slot, unsigned function);
std::string cardUuid(const Device& device);   ///< In lower case, without "GPU-".
std::string pciAddress(const Device& device); ///< "0000:00:06.0"
/// By UUID where both have one, else by PCI address.
bool isSameCard(const Device& a, const Device& b);

} // namespace ks
