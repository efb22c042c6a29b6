// Verifies a kernel at awkward sizes, with other random data, and with its outputs poisoned.
#pragma once

#include "engine/client/jobs/run/Run.h"

namespace ks {

/// One for each of `options.vary`; none if the experiment does not run as it stands. Blocks. Fails if a name
/// is no whole number of the experiment.
std::vector<Variation> varySizes(const Target& target, const Draft& draft, const RunOptions& options,
                                 const std::stop_token& stop, const RunObserver& observer = {});

/// A variation that does not hold makes the result a mismatch.
void addVariations(RunResult& result, std::vector<Variation> variations);

} // namespace ks
