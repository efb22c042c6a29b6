// Small kernels that go wrong in each way, for either back end.
#pragma once

#include "engine/common/base/Clock.h"
#include "engine/common/base/Text.h"
#include "tests/support/Rig.h"

#include <future>
#include <thread>

namespace ks::test {

inline constexpr const char* eightInts = "[args]\nnone = 'null'\nout = { count = 8, expect = 'i' }";

/// `out` has 8 ints, `none` is null, and `i` counts 8 work-items. The body is the second line.
inline std::string kernelWith(const Rig& rig, const std::string& body)
{
    if (rig.target.device.address.backend() == Backend::Cuda)
        return "__global__ void k(int* out, int* none) { int i = threadIdx.x;\n" + body + "\n}";
    return "kernel void k(global int* out, global int* none) { int i = get_global_id(0);\n" + body + "\n}";
}

/// It never ends on a CPU. A GPU is shared, so there it ends by itself after some seconds.
inline std::string endless(const Rig& rig, const std::string& step = {})
{
    const bool gpu = rig.target.device.type == DeviceType::Gpu;
    const bool slowSteps = !step.empty() && rig.target.device.address.backend() == Backend::Cuda;
    const char* bound = !gpu ? ">= 0" : slowSteps ? "< 3000000" : "< 3000000000";
    return kernelWith(
        rig, concat("volatile long n = 0; while (n ", bound, ") { n = n + 1; ", step, " } out[i] = n;"));
}

struct StoppedRun {
    RunResult result;
    Clock::time_point asked;
};

/// Asks for a stop that many seconds into the phase.
inline StoppedRun runAndStop(const Rig& rig, const Draft& draft, Activity phase, double delay)
{
    StoppedRun run;
    std::stop_source stop;
    std::future<void> later;
    const auto onPhase = [&](Activity entered) {
        if (entered == phase && !later.valid())
            later = std::async(std::launch::async, [&] {
                std::this_thread::sleep_until(timeIn(delay));
                run.asked = Clock::now();
                stop.request_stop();
            });
    };
    run.result = runExperiment(rig.target, draft, {.timeout = 500, .budget = 100, .precision = 1e-9},
                               stop.get_token(), {onPhase});
    if (later.valid())
        later.get();
    return run;
}

inline constexpr int mixLength = 25;

/// Run `number` of a mix that repeats, and ends with good runs. False if it does not end as it should.
inline bool runMixed(const Rig& rig, int number)
{
    const auto ends = [&](const std::string& body, RunStatus status, const std::string& toml = eightInts) {
        return rig.runOnce(kernelWith(rig, body), toml).status == status;
    };
    switch (number % mixLength) {
    case 0: return ends("none[i] = i;", RunStatus::Fault);
    case 1: return ends("out[i + 3] = i;", RunStatus::Fault);
    case 2: return rig.runOnce(endless(rig), eightInts, 0.05).status == RunStatus::Timeout;
    case 3:
        return runAndStop(rig, rig.draft(endless(rig), eightInts), Activity::Running, 0.1).result.status ==
               RunStatus::Cancelled;
    case 4: return ends("out[i] = nothing;", RunStatus::BuildError);
    case 5: return ends("out[i] = i;", RunStatus::Refused, replaced(eightInts, "8", "'1 << 40'"));
    case 6: return ends("out[i] = i;", RunStatus::Mismatch, replaced(eightInts, "'i'", "'-i'"));
    case 7:
        return isVerified(runExperiment(rig.target, rig.draft(kernelWith(rig, "out[i] = i;"), eightInts),
                                        {.budget = 0.01}, {}));
    default: return ends("out[i] = i;", RunStatus::Ok);
    }
}

} // namespace ks::test
