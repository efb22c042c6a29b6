// Builds a program with the probes for tracing, leaving out those that its compiler refuses.
#pragma once

#include "engine/client/compile/Building.h"
#include "engine/client/instrument/Probes.h"

namespace ks {

/// `buffers` is the number that `ks_select` takes. The result is remembered. Fails with the reason.
std::shared_ptr<const ProbedProgram> tracedProgram(const BuiltProgram& built,
                                                   const std::vector<Kernel>& kernels, std::size_t buffers,
                                                   std::uint64_t groupSize, const Compiler& compiler);

} // namespace ks
