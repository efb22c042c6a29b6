// All that the app does before a worker can run an experiment: build, bind, guess, and read the data files.
#pragma once

#include "engine/client/arguments/Guess.h"
#include "engine/client/compile/Building.h"
#include "engine/common/plan/RunResult.h"

namespace ks {

struct Preparation {
    RunSpec spec;
    RunResult result;     ///< What is known so far. If it has an error, there is nothing to run.
    BuiltProgram program; ///< Of the experiment's own sources.
    std::map<std::string, std::shared_ptr<const Bytes>> files; ///< By hash.
    Guesses guesses;
};

struct PreparationOptions {
    Configuration config;
    std::string architecture;
    bool readsFiles = true;
    ProblemSize size;       ///< From the guesses of the run that this one is compared with.
    std::uint64_t seed = 0; ///< As in RunSpec.
    double timeout = 10;    ///< Seconds for each function of a Python script.
};

/// Never throws.
Preparation prepareRun(const Draft& draft, const PreparationOptions& options, const Compiler& compiler);

/// The order for the experiment's own sources.
BuildOrder ownBuildOrder(const Experiment& experiment, Names& names);

/// Leaves out the checks, the references and what is expected of buffers.
void dropExpectations(RunSpec& spec, Backend backend);

void setError(RunResult& result, const Error& error);

} // namespace ks
