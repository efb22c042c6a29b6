// bench_cupy [POWER…]: on an NVIDIA card, sets the whole of `run --once` beside a CuPy script that fills,
// runs and verifies the same saxpy, and our copies beside a bare cuMemcpy. It also verifies a large matrix
// product.
#include "engine/client/files/Installation.h"
#include "engine/common/base/Clock.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "engine/common/system/Paths.h"
#include "engine/common/system/Process.h"
#include "tests/support/Processes.h"
#include "tests/support/Rig.h"
#include "tests/support/Sandbox.h"

#include <cstdio>

#include <unistd.h>

using namespace ks;
using namespace ks::test;

namespace {

constexpr const char* saxpyScript = R"(
import sys, cupy as cp
n = 1 << int(sys.argv[1])
kernel = cp.RawKernel('extern "C" __global__ void saxpy(int n, float a, const float* x, float* y) {'
                      ' int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) y[i] += a * x[i]; }', 'saxpy')
x = (cp.arange(n, dtype=cp.int32) % 7).astype(cp.float32)
y = cp.random.random(n, dtype=cp.float32)
expected = 2 * x + y
kernel((n // 256,), (256,), (cp.int32(n), cp.float32(2), x, y))
sys.exit(0 if cp.allclose(y, expected, rtol=1e-4) else 1)
)";

/// Prints the median bytes a second of pinned copies to the device and back.
constexpr const char* copyScript = R"(
import ctypes as c, statistics, time
cuda, size = c.CDLL('libcuda.so.1'), c.c_size_t(256 << 20)
context, host, device = c.c_void_p(), c.c_void_p(), c.c_uint64()
assert not any([cuda.cuInit(0), cuda.cuDevicePrimaryCtxRetain(c.byref(context), 0), cuda.cuCtxSetCurrent(context),
                cuda.cuMemHostAlloc(c.byref(host), size, 0), cuda.cuMemAlloc_v2(c.byref(device), size)])
def rate(copy, to, source):
    start = time.perf_counter()
    assert copy(to, source, size) == 0
    return size.value / (time.perf_counter() - start)
for way in (cuda.cuMemcpyHtoD_v2, device, host), (cuda.cuMemcpyDtoH_v2, host, device):
    print(statistics.median(rate(*way) for _ in range(20)))
)";

/// The better of two tries, so that neither side pays for cold caches. 0 if it fails.
double secondsOf(const std::function<bool()>& succeeds)
{
    double best = HUGE_VAL;
    for (int trial = 0; trial < 2; ++trial) {
        const Stopwatch watch;
        if (!succeeds())
            return 0;
        best = std::min(best, watch.seconds());
    }
    return best;
}

void compareSaxpy(const Sandbox& box, const std::string& power)
{
    std::string text;
    const double ours = secondsOf([&] {
        const Outcome outcome =
            box.run({"run", resourceDir() + "/examples/saxpy-cuda.toml", "--once", "--set", "n=1<<" + power});
        text = outcome.out;
        return outcome.exitCode == 0;
    });
    const double theirs = secondsOf(
        [&] { return runProgram({findProgram("python3"), "-c", saxpyScript, power}, 120).exitCode == 0; });
    std::printf("saxpy of 2^%s: %.2f s against CuPy's %.2f s, a ratio of %.2f\n%s", power.c_str(), ours,
                theirs, ours / theirs, text.c_str());
}

void compareCopies(const Sandbox& box)
{
    const std::vector<std::string> bare =
        splitWords(runProgram({findProgram("python3"), "-c", copyScript}, 60).output);
    const Json ours =
        box.run({"bench", "--device", "0:0", "--only", "host-to-device,device-to-host", "--json"}).json();
    for (std::size_t way = 0; way < bare.size(); ++way) {
        const Json& result = ours["results"][way];
        const double peer = parseDouble(bare[way]).value_or(0);
        std::printf("%s: %s, %.3f of a bare cuMemcpy's rate\n", result["name"].get<std::string>().c_str(),
                    rateText(result["value"].get<double>(), "B/s").c_str(),
                    result["value"].get<double>() / peer);
    }
}

void measureMemory(const Rig& rig)
{
    for (const char* size : {"n=1<<20", "n=1<<28"}) {
        const RunResult result = runExperiment(rig.target, example("saxpy-cuda", {size}), {.once = true}, {});
        double megabytes = 0;
        for (const int id : descendants(getpid()))
            megabytes += megabytesOf(id, "VmHWM:");
        std::printf("after saxpy with %s, the worker and its children have had %.0f MB %s\n", size, megabytes,
                    messageOf(result).c_str());
    }
}

void verifyProduct(const Rig& rig)
{
    const RunResult result =
        runExperiment(rig.target, example("matmul-tiled-cuda", {"n=4096"}), {.once = true}, {});
    std::printf("4096² matrix product: %.1f%% of the values verified in %s %s\n",
                isVerified(result) ? 100 * coverageOf(result) : 0.0,
                durationText(result.overheads.verify).c_str(), messageOf(result).c_str());
}

} // namespace

int main(int argc, char** argv)
{
    const Sandbox box;
    for (const std::string& power : argc > 1 ? std::vector<std::string>(argv + 1, argv + argc)
                                             : std::vector<std::string>{"26", "28", "30"})
        compareSaxpy(box, power);
    compareCopies(box);
    const Rig rig(Backend::Cuda);
    measureMemory(rig);
    verifyProduct(rig);
}
