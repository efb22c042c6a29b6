// Writes down the experiment that a run would use. Blocks: call it inside an Engine job.
#pragma once

#include "engine/client/machines/Target.h"
#include "engine/common/plan/RunResult.h"

#include <stop_token>

namespace ks {

struct DraftedExperiment {
    std::string toml;
    RunResult findings; ///< The guesses, what is unresolved, and the compiler's diagnostics; or the error.
};

/// `path` is where the text is to be stored. If the draft comes from an experiment file, that file's text is
/// kept and completed. Nothing runs, so a target that only compiles will do.
DraftedExperiment draftExperiment(const Target& target, Draft draft, const std::string& path,
                                  const std::stop_token& stop);

} // namespace ks
