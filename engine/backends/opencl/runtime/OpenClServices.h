// The families of requests that this back end's driver processes answer.
#pragma once

#include "engine/driver/Driver.h"

namespace ks {

void serveOpenClQueries(Server& server);
void serveOpenClRuns(Server& server);
void serveOpenClTransfers(Server& server);

} // namespace ks
