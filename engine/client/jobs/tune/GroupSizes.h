// What is searched in an experiment that has no tunables: the group size of its longest launch.
#pragma once

#include "engine/client/jobs/run/Run.h"

namespace ks {

/// Adds the tunables of groupSizeName(), each with the size that a run has now as its first value. Gives the
/// draft back as it is if it has tunables, if it does not run, or if its kernel requires one size.
Draft withGroupSizes(Draft draft, const Target& target, RunOptions options, const std::stop_token& stop);

} // namespace ks
