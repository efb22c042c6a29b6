// The first text of an experiment's Python script.
#pragma once

#include "engine/common/plan/Experiment.h"
#include "engine/common/source/Kernel.h"

namespace ks::python {

/// Its functions take the kernels' arguments. It runs as it is, and supplies nothing until lines are
/// uncommented. `guessed` is what a run adds to [args].
std::string skeletonFor(const Experiment& experiment, const std::vector<Kernel>& kernels,
                        const Value::Table& guessed);

} // namespace ks::python
