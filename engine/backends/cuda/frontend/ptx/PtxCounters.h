// Counts in a kernel's optimised PTX: each block of instructions, and each access to global or shared memory.
#pragma once

#include "engine/client/instrument/Instrumentation.h"

namespace ks {

/// `kernels` has one for each launch. Fails with the reason if the code cannot be instrumented.
std::unique_ptr<Counters> ptxCounters(const std::string& ptx, const BuiltProgram& built,
                                      const std::vector<Kernel>& kernels,
                                      const std::vector<LaunchResult>& launches);

} // namespace ks
