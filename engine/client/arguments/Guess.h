// Guesses what an experiment leaves out, from how its kernels index their buffers. See docs/guessing.md.
#pragma once

#include "engine/client/arguments/sizes/ProblemSize.h"
#include "engine/client/syntax/SourceSet.h"
#include "engine/common/plan/DeviceLimits.h"
#include "engine/common/plan/RunSpec.h"

namespace ks {

/// The program that a launch's kernel comes from.
struct GuessSource {
    syntax::SourceSet files;         ///< With no files for a binary.
    std::vector<Variable> constants; ///< Its __constant__ variables.
};

struct Guesses {
    Value::Table args;                  ///< Entries of [args], or only the keys that were missing.
    std::vector<Value::Table> launches; ///< The keys of each launch, and then of each reference.
    /// By the name of an entry, or by a key's path such as "launch.0.global".
    std::map<std::string, std::string> reasons;
    std::vector<Doubt> unresolved;
    ProblemSize size;
    double work = 0; ///< Operations, roughly.

    /// As a result reports them: the entries, and after them the launch's keys.
    Value::Table listed() const;
};

/// Afterwards every parameter has a value and every launch a size. `sources` go by their program's key, and
/// are parsed only if something is missing. A `size` from another run's guesses gives this one the same
/// sizes.
Guesses guessMissing(RunSpec& run, const std::map<std::string, GuessSource>& sources,
                     const DeviceLimits& limits, const ProblemSize& size);

/// Whether an entry of Guesses::listed() is a key of a launch, and not an entry of [args].
bool isLaunchKey(const Setting& guess);

} // namespace ks
