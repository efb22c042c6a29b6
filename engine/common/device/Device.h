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
    std::vector<std::string> fatalErrors;      ///< Those of the errors in which the driver crashed or hung.

    KS_FIELDS(id, index, name, type, address, properties, derived, errors, fatalErrors)
};

/// What kept a driver from listing its devices. Reports store only the message, Platform::error.
struct DriverFailure {
    enum class Kind { Other, Unloadable, NoPlatform, Hung };

    Kind kind = Kind::Other;
    int code = 0;       ///< The API's own error code, if it gave one.
    std::string detail; ///< The dynamic linker's message, if the driver cannot be loaded.

    KS_FIELDS(kind, code, detail)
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
    DriverFailure failure;
    std::vector<std::string> fatalErrors; ///< As in Device.

    KS_FIELDS(index, backend, name, error, properties, errors, devices, driver, failure, fatalErrors)
};

} // namespace ks
