// The families of requests that this back end's driver processes answer.
#pragma once

#include "engine/driver/Driver.h"

namespace ks {

void serveCudaQueries(Server& server);
void serveCudaRuns(Server& server);
void serveCudaTransfers(Server& server);
void serveCudaCompiler(Server& server);
void serveNvrtcQueries(Server& server);
void serveNvml(Server& server);
void serveNvmlInterference(Server& server);

} // namespace ks
