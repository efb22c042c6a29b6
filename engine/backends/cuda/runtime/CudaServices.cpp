#include "engine/backends/cuda/runtime/CudaServices.h"

namespace ks {

void backends::cuda::serve(Server& server, DriverId::Role role)
{
    if (role == DriverId::Role::Compiler) {
        serveNvrtcQueries(server);
        serveCudaCompiler(server);
    } else if (role == DriverId::Role::Monitor) {
        serveNvml(server);
        serveNvmlInterference(server);
    } else {
        serveCudaQueries(server);
        serveCudaRuns(server);
        serveCudaTransfers(server);
    }
}

} // namespace ks
