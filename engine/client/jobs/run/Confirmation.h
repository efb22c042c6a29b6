// Tries guessed arguments on the device before they are trusted, and owns up to them afterwards.
#pragma once

#include "engine/client/jobs/run/Preparation.h"

namespace ks {

/// Runs the kernel once at a small size, with its guard zones, and gives the run with smaller sizes if it
/// would otherwise take more than a part of `timeout`. The same guesses are tried only once. Never throws.
Preparation confirmGuesses(Preparation prepared, const Draft& draft, PreparationOptions options,
                           double timeout, const Compiler& compiler);

/// Says of a fault or a timeout that a guess may be the cause, and lists the outputs of a run that changed
/// nothing as unresolved.
void blameGuesses(RunResult& result);

} // namespace ks
