// The one interface of all drivers: each answers requests in a child process of the worker.
#pragma once

#include "engine/core/device/DeviceAddress.h"
#include "engine/protocol/Server.h"

namespace ks {

std::string_view nameOf(DriverId::Kind kind);
std::optional<DriverId::Kind> driverKindNamed(std::string_view name);

/// Loads nothing: a driver is loaded by the first request, where a crash or a hang has someone to tell.
void serveDriver(Server& server, DriverId::Kind kind);

void serveOpenClQueries(Server& server);
void serveOpenClRuns(Server& server);
void serveOpenClBus(Server& server);
void serveCudaQueries(Server& server);
void serveCudaRuns(Server& server);
void serveCudaBus(Server& server);
void serveCudaCompiler(Server& server);
void serveNvrtcQueries(Server& server);
void serveNvml(Server& server);
void serveNvmlTroubles(Server& server);

} // namespace ks
