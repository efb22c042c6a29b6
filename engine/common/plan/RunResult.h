// The result of one run of one configuration on one device.
#pragma once

#include "engine/common/buffers/Verdict.h"
#include "engine/common/plan/Experiment.h"
#include "engine/common/source/Kernel.h"
#include "engine/common/timing/Timing.h"
#include <memory>

namespace ks {

enum class RunStatus { Ok, BuildError, Mismatch, Fault, Timeout, Refused, Cancelled, DriverError };
KS_ENUM(RunStatus, Ok, BuildError, Mismatch, Fault, Timeout, Refused, Cancelled, DriverError)

struct BufferResult {
    std::string name;
    Type type; ///< Of one element; an image's channels are the components of a vector.
    std::uint64_t count = 0;
    std::vector<std::uint64_t> shape; ///< Slowest first, as in NumPy: rows, columns. Never empty.
    bool writable = false;            ///< Some launch takes it through a pointer that is not const.
    bool changed = false;
    std::uint64_t nans = 0;
    std::optional<Verdict> verdict; ///< Empty if nothing was expected of it.
    bool intermediate = false;      ///< One launch writes it for a later one to read.
    bool varies = false;            ///< Executions on the same input differ in it by more than rounding.
    bool filledOnDevice = false;

    KS_FIELDS(name, type, count, shape, writable, changed, nans, verdict, intermediate, varies,
              filledOnDevice)
};

struct LaunchResult {
    std::string kernel;
    std::vector<std::uint64_t> global, local;
    std::uint64_t passes = 1; ///< In a loop, how often it ran; time, bytes and flops are those of all passes.
    Timing time;
    double bytes = 0, flops = 0; ///< 0 if unknown.
    bool bytesEstimated = false; ///< From the sizes of its buffers, since there is no `bytes` expression.
    KernelResources resources;

    KS_FIELDS(kernel, global, local, passes, time, bytes, flops, bytesEstimated, resources)
};

struct CheckResult {
    std::string condition;
    bool holds = false;

    KS_FIELDS(condition, holds)
};

/// One execution of `--vary`.
struct Trial {
    std::int64_t value = 0;
    std::uint64_t seed = 0;
    RunStatus status = RunStatus::Ok; ///< Refused if the experiment cannot be run at that size.
    std::string message;              ///< Unless it is Ok.

    KS_FIELDS(value, seed, status, message)
};

struct Variation {
    std::string name;
    std::string pattern; ///< "right only when n is a multiple of 256"
    bool holds = true;
    std::vector<Trial> trials;

    KS_FIELDS(name, pattern, holds, trials)
};

/// What a run cost besides device time, in nanoseconds by the host's clock.
struct Overheads {
    double compile = 0, fill = 0, upload = 0, download = 0, verify = 0;
    double launch = 0;                ///< From the host's call to its return, less the device time.
    std::optional<double> backToBack; ///< For each execution, when many are queued with no wait between.
    /// What the timer adds to each launch; the times are without it. Empty if the run was not sampled, or is
    /// of the earlier method, which subtracted a whole empty kernel on CUDA and nothing on OpenCL.
    std::optional<double> timer;
    /// The time of an empty kernel, where the timer's overhead is not known.
    std::optional<double> emptyLaunch;

    KS_FIELDS(compile, fill, upload, download, verify, launch, backToBack, timer, emptyLaunch)
};

struct RunResult {
    RunStatus status = RunStatus::Ok;
    std::optional<Error> error; ///< Why, unless the status is Ok or Mismatch.
    std::string deviceId, deviceName;
    std::string machine; ///< The launcher; empty for this machine.
    std::string backend; ///< "opencl" or "cuda"
    std::string compiler, driver;
    Configuration config;
    Value::Table guessed;                ///< The entries of [args], or their keys, that were guessed.
    Value::Table guessedMacros;          ///< Those that the source needs and nothing defines.
    std::vector<std::string> unresolved; ///< Arguments and macros that could not be worked out.
    std::string output;                  ///< printf, of the first execution.
    std::vector<Diagnostic> diagnostics;
    std::vector<std::string> warnings;
    std::vector<LaunchResult> launches;
    std::vector<BufferResult> buffers;
    std::vector<CheckResult> checks;
    Timing time;        ///< Of all launches together.
    std::string method; ///< How the time was taken.
    bool cold = false;  ///< The cache was flushed before each sample.
    Overheads overheads;
    double peakBytes = 0, peakFlops = 0; ///< The device's, for each second; 0 if unknown.
    std::optional<Speedup> speedup;      ///< Over the baseline of an A/B run, or a tuning's default.
    bool best = false;                   ///< A winner of tuning.
    std::uint64_t dataId = 0;            ///< Names the buffers that the worker keeps; 0 if there are none.
    std::vector<Variation> variations;
    std::uint64_t playedPasses = 0; ///< Of a frame: the passes since its animation began. Otherwise 0.

    // These two are neither sent nor stored.
    std::shared_ptr<const std::map<std::string, std::string>>
        sources;                            ///< The files that were built, by path.
    std::vector<std::string> kernelChoices; ///< If the error is that no kernel was chosen: those of the file.

    KS_FIELDS(status, error, deviceId, deviceName, machine, backend, compiler, driver, config, guessed,
              guessedMacros, unresolved, output, diagnostics, warnings, launches, buffers, checks, time,
              method, cold, overheads, peakBytes, peakFlops, speedup, best, dataId, variations, playedPasses)
};

/// What was subtracted from each sample of the whole execution.
double timerOverheadOf(const RunResult& result);

/// Why a ratio of the two results' times would mislead, or nothing.
std::string whyIncomparable(const RunResult& before, const RunResult& after);

std::string_view nameOf(RunStatus status); ///< As in JSON: "ok", "build-error".
RunStatus statusOf(Cause cause);
int exitCode(const RunResult& result);
/// Something was expected of the outcome, and all of it held.
bool isVerified(const RunResult& result);
/// The share of the expected values that were compared; 0 if nothing was expected.
double coverageOf(const RunResult& result);
std::string describe(const Configuration& config); ///< "UNROLL=2 group=256"

} // namespace ks
