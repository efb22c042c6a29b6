// Reads stall reasons, hit rates, memory traffic and occupancy with CUPTI, where it is installed and allowed.
#pragma once

#include "engine/backends/cuda/runtime/CudaContext.h"
#include "engine/common/protocol/CounterRequests.h"
#include "engine/driver/Runtime.h"

namespace ks {

/// KERNELSCOPE_CUPTI names the library.
HardwareCounts readCupti(const PrimaryContext& context, const ReadCounters& request, const Replay& replay);

} // namespace ks
