// All that is known of one machine, whether it was asked just now or read from a report.
#pragma once

#include "engine/common/device/Device.h"

namespace ks {

/// Limits for what is read from a file: entries in one list, and keys in one object.
inline constexpr std::size_t maxDevices = 1024, maxProperties = 2048;

struct Survey {
    std::string machine;                           ///< What to call it: its host name, or the report's file.
    Json host = Json::object();                    ///< By the keys of hostProperties().
    std::map<std::string, std::string> hostErrors; ///< Why a library could not be loaded.
    std::optional<std::string> error;              ///< Why the machine itself gave no answer.
    std::vector<Platform> platforms;

    KS_FIELDS(machine, host, hostErrors, error, platforms)
};

std::vector<const Device*> devicesOf(const Survey& survey);

/// Orders platforms by what they hold, not by who answered first, and gives them and their devices ids.
void numberPlatforms(Survey& survey);
/// Adds one card's NVML properties to each device that is that card.
void attachCard(Survey& survey, const Json& nvmlProperties);
/// Fills each device's derived values.
void deriveValues(Survey& survey);

/// AMD's drivers call a card by its chip, as in "gfx1100". People know it by its board's name.
std::string displayName(const Device& device);
/// What the driver calls the device, even where it is shown by its board's name.
std::string driverName(const Device& device);
/// Removes the host's name, UUIDs and serial numbers.
void anonymise(Survey& survey, const std::string& newName);

/// Why a platform lists no devices; empty if it lists some.
std::string whyEmpty(const Platform& platform);
/// One sentence for each back end that the machine lacks altogether.
std::vector<std::string> missingBackends(const Survey& survey, std::optional<Backend> only = {});

} // namespace ks
