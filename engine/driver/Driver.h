// The one interface of all drivers: each answers requests in a child process of the worker.
#pragma once

#include "engine/common/device/DeviceAddress.h"
#include "engine/common/protocol/Server.h"

namespace ks {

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
