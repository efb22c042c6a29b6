// The families of requests that the worker answers.
#pragma once

#include "engine/common/protocol/Server.h"
#include "engine/worker/DriverPool.h"
#include "engine/worker/RunStore.h"

namespace ks {

void serveHeartbeat(Server& server);
void serveSurveys(Server& server, DriverPool& drivers);
void serveRuns(Server& server, DriverPool& drivers, RunStore& runs);
void serveViews(Server& server, RunStore& runs);

} // namespace ks
