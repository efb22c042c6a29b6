#include "engine/backends/opencl/runtime/OpenClServices.h"

namespace ks {

void backends::opencl::serve(Server& server, DriverId::Role)
{
    serveOpenClQueries(server);
    serveOpenClRuns(server);
    serveOpenClTransfers(server);
}

} // namespace ks
