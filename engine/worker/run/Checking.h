// Runs a kernel in Oclgrind or under compute-sanitizer, each time in a process of its own.
#pragma once

#include "engine/protocol/CheckRequests.h"
#include "engine/worker/run/Execution.h"

namespace ks {

std::string findChecker(Backend backend);

Checked checkRun(const Execute& request, Programs& programs, DataStores& stores, const DataFiles& files,
                 Call& call);

} // namespace ks
