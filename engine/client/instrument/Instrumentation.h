// What each back end brings to profiling and tracing.
//
// An instrumented program writes 64-bit words to one more buffer, the log. It also has the kernel
// `ks_select(log, settings, launch, buffers…)`, of which one work-item runs before each launch and makes that
// launch's settings the current ones. The worker runs all this as it would any experiment.
#pragma once

#include "engine/client/compile/Building.h"
#include "engine/client/instrument/Profile.h"
#include "engine/common/plan/RunResult.h"

#include <span>

namespace ks {

using LogWords = std::span<const std::uint64_t>;

/// A launch's settings for counting, in the order in which `ks_select` finds them.
struct CounterLayout {
    static constexpr std::uint64_t settingCount = 6;

    std::uint64_t start = 0;  ///< Of its part of the log.
    std::uint64_t words = 0;  ///< In that part.
    std::uint64_t stride = 1; ///< One group of so many is counted; see sampledGroupCount().
    /// Where work-items have logs of their own: those of one group in `logStride`.
    std::uint64_t itemWords = 0, executionLimit = 0, logStride = 1;
};

/// Of the k-th run of `stride` groups, the one at k × samplingStep % stride is counted. A fixed place would
/// keep to one column of a grid.
inline constexpr std::uint64_t samplingStep = 40'507;
std::uint64_t sampledGroupCount(std::uint64_t groups, std::uint64_t stride);
std::uint64_t groupCountOf(const LaunchResult& launch);
/// The stride that leaves so much of the plain launch's time to be counted, and enough groups.
std::uint64_t samplingStride(const LaunchResult& launch, double nanoseconds);
/// A launch's log has this many copies of its counters, so that groups seldom wait for each other.
inline constexpr std::uint64_t counterCopies = 32;

/// A program that counts what it does, and the means to read its log.
class Counters {
public:
    virtual ~Counters() = default;
    /// All but `start`.
    virtual CounterLayout layoutFor(const LaunchResult& launch) const = 0;
    /// Takes the launch's part of the log, and multiplies each count by `scale`.
    virtual LaunchProfile read(LogWords log, const CounterLayout& layout, const LaunchResult& launch,
                               double scale) = 0;

    Program program;
    std::string method;
    std::set<std::string> notes; ///< What the counts leave out.
};

struct Instrumentation {
    /// Fails with the reason if the kernels cannot be instrumented.
    std::unique_ptr<Counters> (*counters)(const BuiltProgram& built, const std::vector<Kernel>& kernels,
                                          const std::vector<LaunchResult>& launches,
                                          const Compiler& compiler);
    /// Directives with which libclang reads the program as the device's compiler does.
    std::string (*parsingPreamble)(const BuiltProgram& built, const Compiler& compiler);
    /// Gives the program the macros of Probes.h and `ks_select`, around the code of tracelog::recorder().
    void (*addTracing)(Program& program, const std::string& recorder, std::size_t buffers,
                       std::uint64_t groupSize);
    bool passesLog; ///< The log is each kernel's first parameter.
    bool hasHardwareCounters;
    /// As addTracing(), after the macros of jobs/check/BoundsCheck.cpp. Null where only a checker can check.
    void (*addBoundsChecks)(Program& program, const std::string& checks, std::size_t buffers) = nullptr;
};

#define KS_ROW(name, space)                                                                                  \
    namespace backends::space {                                                                              \
    const Instrumentation& instrumentation();                                                                \
    }
KS_BACKENDS(KS_ROW)
#undef KS_ROW

const Instrumentation& instrumentationOf(Backend backend);

} // namespace ks
