// Holds our timings against known times and against themselves, and the tuner against
// trying configurations one by one. Usage: bench_timing [cuda|opencl] [spin] [interleave] [compare] [search]
// [tune] [data]
#include "engine/client/files/Installation.h"
#include "engine/client/jobs/tune/Space.h"
#include "engine/client/jobs/tune/Tune.h"
#include "engine/common/base/Clock.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "engine/common/system/Paths.h"
#include "engine/common/system/Process.h"
#include "engine/common/timing/Statistics.h"
#include "tests/support/Rig.h"
#include "tests/support/Sandbox.h"

#include <algorithm>
#include <cstdio>
#include <random>

using namespace ks;
using namespace ks::test;

namespace {

template <class... Parts>
void say(const Parts&... parts)
{
    std::puts(concat(parts...).c_str());
    std::fflush(stdout);
}

bool isCuda(const Rig& rig)
{
    return rig.target.device.address.backend() == Backend::Cuda;
}
std::string exampleName(const Rig& rig, const std::string& name)
{
    return isCuda(rig) ? name + "-cuda" : name;
}

Draft spin(const Rig& rig, int nanoseconds)
{
    return rig.draft(
        R"(__device__ unsigned long long now() { unsigned long long t; asm volatile("mov.u64 %0, %globaltimer;" : "=l"(t)); return t; }
                        __global__ void spin(int ns) { for (auto end = now() + ns; now() < end;) {} })",
        concat("[args]\nns = ", nanoseconds, "\n[[launch]]\nglobal = 1"));
}

void knownTimes(const Rig& rig)
{
    for (const int nanoseconds : {2000, 10'000, 100'000}) {
        const RunResult result = runExperiment(rig.target, spin(rig, nanoseconds), {}, {});
        say("spin ", nanoseconds, " ns reads ", fixedText(result.time.median, 0), " ns, by ", result.method,
            messageOf(result));
    }
}

void interleavedComparisons(const Rig& rig)
{
    const Draft same = example(exampleName(rig, "saxpy"));
    int claims = 0;
    for (int trial = 0; trial < 100; ++trial)
        claims +=
            runInterleaved(rig.target, {same, same}, {.budget = 0.15}, {}).at(1).speedup.value().measurable;
    say("of 100 interleaved comparisons of saxpy with itself, ", claims, " claim a difference");
}

void comparisons(const Rig& rig)
{
    const Draft same = example(exampleName(rig, "saxpy"));
    const RunOptions options{.budget = 0.15};
    int apart = 0, found = 0;
    for (int trial = 0; trial < 100; ++trial) {
        const Timing first = runExperiment(rig.target, same, options, {}).time;
        apart += compareTimings(first, runExperiment(rig.target, same, options, {}).time).measurable;
    }
    say("of 100 comparisons of saxpy with itself, ", apart, " from separate runs claim a difference");
    for (int trial = 0; isCuda(rig) && trial < 30; ++trial)
        found += runInterleaved(rig.target, {spin(rig, 100'000), spin(rig, 102'000)}, options, {})
                     .at(1)
                     .speedup.value()
                     .measurable;
    if (isCuda(rig))
        say("a slowdown of 2% was found ", found, " times of 30");
}

constexpr const char* tunedSource = R"(
__global__ void __launch_bounds__(BX * BY) matmul(int n, const float* __restrict__ a, const float* __restrict__ b, float* c) {
    __shared__ float ta[BY * RY][BK + 1], tb[BK][BX * RX];
    int id = threadIdx.y * BX + threadIdx.x, top = blockIdx.y * BY * RY, left = blockIdx.x * BX * RX;
    float sums[RY][RX] = {};
    for (int start = 0; start < n; start += BK) {
        for (int e = id; e < BY * RY * BK; e += BX * BY) ta[e / BK][e % BK] = a[(top + e / BK) * n + start + e % BK];
        for (int e = id; e < BK * BX * RX; e += BX * BY) tb[e / (BX * RX)][e % (BX * RX)] = b[(start + e / (BX * RX)) * n + left + e % (BX * RX)];
        __syncthreads();
        for (int k = 0; k < BK; ++k)
            for (int y = 0; y < RY; ++y)
                for (int x = 0; x < RX; ++x) sums[y][x] += ta[threadIdx.y + y * BY][k] * tb[k][threadIdx.x + x * BX];
        __syncthreads();
    }
    for (int y = 0; y < RY; ++y)
        for (int x = 0; x < RX; ++x) c[(top + threadIdx.y + y * BY) * n + left + threadIdx.x + x * BX] = sums[y][x];
})";

constexpr const char* tunedSettings = R"toml(
[defines]
BX = [8, 16, 32]
BY = [4, 8, 16]
RX = [1, 2, 4]
RY = [1, 2, 4, 8]
BK = [8, 16]
[args]
n = 1024
a = { count = "n * n", fill = "random(0, 1)" }
b = { count = "n * n", fill = "random(0, 1)" }
c = { count = "n * n", expect = "sum(k, 0, n, a[i / n * n + k] * b[k * n + i % n])" }
[[launch]]
global = ["n / RX", "n / RY"]
local = ["BX", "BY"])toml";

/// A new name keeps NVRTC's cache, which ignores comments, from carrying one search's builds to another.
Draft freshProduct(const Rig& rig)
{
    return rig.draft(concat("#define matmul matmul", std::random_device()(), tunedSource), tunedSettings);
}

std::vector<RunResult> search(const Rig& rig)
{
    const Stopwatch tuned;
    double searched = 0;
    TuneObserver observer;
    observer.result = [&](const RunResult&) { searched = tuned.seconds(); };
    std::vector<RunResult> results = tuneExperiment({rig.target}, freshProduct(rig), {}, {}, observer);
    say("tuning ", results.size(), " configurations took ", fixedText(tuned.seconds(), 1), " s, of which ",
        fixedText(tuned.seconds() - searched, 1), " s for the finalists; ",
        std::ranges::count_if(
            results, [](const RunResult& result) { return isVerified(result) && coverageOf(result) == 1; }),
        " are fully verified");
    double compiling = 0, copying = 0;
    for (const RunResult& result : results) {
        compiling += result.overheads.compile;
        copying += result.overheads.fill + result.overheads.upload + result.overheads.download +
                   result.overheads.verify;
    }
    say("summed over the search: compiling ", durationText(compiling), ", moving and checking data ",
        durationText(copying));
    return results;
}

void tuning(const Rig& rig)
{
    const std::vector<RunResult> results = search(rig);
    const Draft draft = freshProduct(rig);
    const Space space(draft.experiment, {}, limitsOf(rig.target.device));
    const Stopwatch plain;
    std::map<std::string, double> times;
    std::string record;
    for (const Point& point : space.points()) {
        const RunResult result = runExperiment(rig.target, draft, {space.configuration(point)}, {});
        times[describe(result.config)] = isVerified(result) ? result.time.median : 1e18;
        record += concat(fixedText(result.time.median / 1000, 0), ' ');
    }
    const double best =
        std::ranges::min_element(times, {}, [](const auto& entry) { return entry.second; })->second;
    say("one after another they take ", fixedText(plain.seconds(), 1), " s; the search's winner ",
        describe(results.at(0).config), " takes ", fixedText(times.at(describe(results[0].config)) / best, 4),
        " times the best\nµs of each: ", record);
}

void largeData(const Rig& rig)
{
    const std::string saxpy = exampleName(rig, "saxpy");
    const RunResult large = runExperiment(rig.target, example(saxpy, {"n=1<<24"}), {.once = true}, {});
    say("16 Mi elements: filling two buffers ", durationText(large.overheads.fill), ", checking one ",
        durationText(large.overheads.verify), messageOf(large));
    const RunResult changed =
        runExperiment(rig.target, example(saxpy, {"n=1<<24", "a=3"}), {.once = true}, {});
    say("with another argument: compiling ", durationText(changed.overheads.compile), ", filling ",
        durationText(changed.overheads.fill));
}

} // namespace

int main(int argc, char** argv)
{
    const std::vector<std::string_view> words(argv + 1, argv + argc);
    const auto asked = [&](std::string_view word) { return std::ranges::count(words, word) > 0; };
    const Rig rig(asked("cuda") ? Backend::Cuda : Backend::OpenCl);
    say(rig.target.device.name);
    for (const auto& [name, part, needsCuda] : {std::tuple("data", &largeData, false),
                                                {"spin", &knownTimes, true},
                                                {"interleave", &interleavedComparisons, false},
                                                {"search", [](const Rig& on) { search(on); }, true},
                                                {"compare", &comparisons, false},
                                                {"tune", &tuning, true}}) {
        if (((words.size() < 2 && name != std::string_view("search")) || asked(name)) &&
            (isCuda(rig) || !needsCuda))
            part(rig);
    }
}
