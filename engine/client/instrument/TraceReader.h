// Turns a traced run's records into steps and values.
#pragma once

#include "engine/client/instrument/Instrumentation.h"
#include "engine/client/instrument/Trace.h"

namespace ks {

/// The trace has its probes and its buffers already. `records` has room for fewer than `count` if the device
/// left out their middle. Records that make no sense, as after a wild write, are skipped.
void readRecords(Trace& trace, LogWords records, std::uint64_t count);

/// Adds one work-item's cell to the trace's data; nothing if it never had that value.
std::optional<TraceValue> readCell(Trace& trace, LogWords cell);

} // namespace ks
