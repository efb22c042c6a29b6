// Guesses what an experiment leaves out, from the kernels' signatures and from how their source reads.
#pragma once

#include "engine/common/plan/RunSpec.h"

namespace ks {

/// Afterwards every parameter has a value and every launch a size. Gives what was guessed: entries of [args]
/// or their keys, and "global" or "shared" for a launch. `source` is empty for a binary.
Value::Table guessMissing(RunSpec& run, std::string_view source);

} // namespace ks
