// Compiles an experiment without running it, and tells what is in it. Blocks: call it inside an Engine job.
#pragma once

#include "engine/client/machines/Target.h"
#include "engine/common/plan/Experiment.h"
#include "engine/common/source/Kernel.h"

#include <stop_token>

namespace ks {

struct InspectOptions {
    Configuration config;
    bool listings = false;    ///< Also fetch the generated code.
    std::string architecture; ///< "sm_90a" for CUDA or "gfx1100" for OpenCL; empty for the device's own.
};

struct Inspection {
    std::optional<Error> error; ///< With Cause::Build, the diagnostics say more.
    std::string compiler;
    std::vector<Diagnostic> diagnostics;
    std::vector<Kernel> kernels;
    std::vector<Parameter> constants; ///< CUDA's __constant__ variables, which [args] sets by name.
    Value::Table guessed;             ///< What a run would guess for [args].
    std::vector<Listing> listings;
    std::vector<std::string> files; ///< The sources and all that they include, by absolute path.
    /// The kernels are valid. An error is then about the experiment, such as a kernel that is not chosen yet.
    bool built = false;
    std::string architecture; ///< Empty where the driver chooses.
    std::vector<KernelTemplate> templates;
    Value::Table guessedMacros;
    std::vector<std::string> unresolved;
    bool runsEachKernel = false; ///< None is chosen, so a run takes each in turn.
};

/// Never throws. A later run of the same draft compiles nothing.
Inspection inspectExperiment(const Target& target, const Draft& draft, const InspectOptions& options,
                             const std::stop_token& stop);

/// Values for InspectOptions::architecture, given the machine's Survey::host.
std::vector<std::string> architecturesFor(Backend backend, const Json& host);

/// A target that compiles and runs nothing, for a back end whose compiler needs no device.
Target compileOnlyTarget(std::shared_ptr<Machine> machine, Backend backend);

} // namespace ks
