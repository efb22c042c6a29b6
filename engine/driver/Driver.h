// The one interface of all drivers: each answers requests in a child process of the worker.
#pragma once

#include "engine/common/device/DeviceAddress.h"
#include "engine/common/protocol/Server.h"

namespace ks {

/// A driver's library is missing, or does not start.
class LoadFailure : public Failure {
public:
    LoadFailure(const std::string& what, const std::string& why, int errorCode = 0)
        : Failure({Cause::Driver, what + ": " + why}), reason(why), code(errorCode)
    {
    }

    std::string reason;
    int code; ///< The API's own; 0 if the library is missing.
};

#define KS_ROW(name, space)                                                                                  \
    namespace backends::space {                                                                              \
    void serve(Server& server, DriverId::Role role);                                                         \
    }
KS_BACKENDS(KS_ROW)
#undef KS_ROW

/// Loads nothing: a driver is loaded by the first request, where a crash or a hang can be reported.
inline void serveDriver(Server& server, const DriverId& driver)
{
#define KS_ROW(name, space) backends::space::serve,
    constexpr std::array rows = {KS_BACKENDS(KS_ROW)};
#undef KS_ROW
    rows.at(static_cast<std::size_t>(driver.backend))(server, driver.role);
}

} // namespace ks
