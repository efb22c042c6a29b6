// A machine's platforms and devices, as their drivers describe them.
#pragma once

#include "engine/common/base/Fields.h"
#include "engine/common/base/Json.h"
#include "engine/common/device/DeviceAddress.h"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace ks {

enum class DeviceType { Gpu, Cpu, Accelerator, Simulator, Other };

struct Device {
    std::string id; ///< "platform:device", in our own numbering.
    int index = 0;  ///< Counted over all platforms.
    std::string name;
    DeviceType type = DeviceType::Other;
    DeviceAddress address;
    Json properties = Json::object(); ///< By the API's own constants, in its own units.
    Json derived = Json::object();
    std::map<std::string, std::string> errors; ///< Why a property could not be read.

    KS_FIELDS(id, index, name, type, address, properties, derived, errors)
};

struct Platform {
    int index = 0;
    Backend backend = defaultBackend;
    std::string name;
    std::optional<std::string> error;
    Json properties = Json::object();
    std::map<std::string, std::string> errors;
    std::vector<Device> devices;
    DriverId driver;

    KS_FIELDS(index, backend, name, error, properties, errors, devices, driver)
};

} // namespace ks
