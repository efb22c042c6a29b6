// What capturing costs a program, beside the same program alone; and what a Python reference costs a warm
// run.
#include "engine/client/experiment/ExperimentFile.h"
#include "engine/common/base/Clock.h"
#include "engine/common/base/Text.h"
#include "engine/common/system/Process.h"
#include "tests/support/Rig.h"
#include "tests/support/Sandbox.h"

#include <cstdio>

using namespace ks;
using namespace ks::test;

namespace {

/// Takes the elements and the launches, and prints the seconds that those take.
constexpr const char* program = R"py(
import sys, time, numpy as np, pyopencl as cl
n, launches = int(sys.argv[1]), int(sys.argv[2])
devices = [d for p in cl.get_platforms() if "Clover" not in p.name and "rusticl" not in p.name for d in p.get_devices()]
context = cl.Context([max(devices, key=lambda d: d.type == cl.device_type.GPU)])
queue = cl.CommandQueue(context)
kernel = cl.Program(context, "kernel void grow(global float* y) { y[get_global_id(0)] += 1; }").build().grow
y = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.random.rand(n).astype("f4"))
kernel(queue, (n,), None, y).wait()
start = time.perf_counter()
for k in range(launches):
    cl.enqueue_nd_range_kernel(queue, kernel, (n,), None)
    if k % 100 == 99:
        queue.finish()
queue.finish()
print(time.perf_counter() - start)
)py";

double medianOf(std::vector<double> values)
{
    std::ranges::sort(values);
    return values[values.size() / 2];
}

/// The medians alone and captured, interleaved.
std::pair<double, double> secondsOf(const Sandbox& box, int elements, int launches, int rounds,
                                    std::vector<std::string> flags)
{
    const std::vector<std::string> command = {systemPython, box.write("program.py", program),
                                              concat(elements), concat(launches)};
    flags.insert(flags.begin(), {"capture", "--json"});
    flags.emplace_back("--");
    flags.insert(flags.end(), command.begin(), command.end());
    std::vector<double> alone, captured;
    for (int round = 0; round < rounds; ++round) {
        alone.push_back(parseDouble(trimmed(runProgram(command, 120).output)).value());
        captured.push_back(parseDouble(trimmed(box.run(flags).err)).value());
    }
    return {medianOf(alone), medianOf(captured)};
}

/// Milliseconds from a changed argument to the verdict, with and without the script.
double warmRunOf(const Sandbox& box, bool withPython)
{
    const Rig rig;
    box.write("k.cl", "kernel void k(float a, global const float* x, global float* y) { y[get_global_id(0)] "
                      "= a * x[get_global_id(0)]; }");
    box.write("ref.py", "def expected(a, x): return {'y': a * x}");
    std::vector<double> times;
    for (int a = 1; a <= 15; ++a) {
        const Draft draft{parseExperiment(
            concat("source = 'k.cl'\n", withPython ? "python = 'ref.py'" : "", "\n[args]\na = ", a,
                   "\nx = { count = '1 << 20', fill = 'random(0, 1)' }\ny = { count = '1 << 20'",
                   withPython ? "" : ", expect = 'a * x[i]'", " }\n[[launch]]\nglobal = '1 << 20'"),
            box.path("k.toml"))};
        const Stopwatch watch;
        if (!isVerified(runExperiment(rig.target, draft, {.once = true}, {})))
            fail(Cause::Driver, "the run is not verified");
        times.push_back(watch.seconds() * 1e3);
    }
    return medianOf(times);
}

} // namespace

int main()
{
    const Sandbox box;
    for (const auto& [elements, launches] : {std::pair(1 << 10, 20'000), {1 << 20, 2'000}}) {
        const auto [alone, listed] = secondsOf(box, elements, launches, 7, {"--list"});
        std::printf("listing %d launches of %d elements: %.2f us each alone, %.2f us listed, %+.1f%%\n",
                    launches, elements, alone / launches * 1e6, listed / launches * 1e6,
                    100 * (listed / alone - 1));
    }
    const auto [alone, saved] = secondsOf(box, 25'000'000, 1, 3, {"--launch", "2"});
    std::printf("saving a launch of 100 MB: %.2f s more than alone\n", saved - alone);
    std::printf("a warm run of 2^20 elements: %.1f ms with an expression, %.1f ms with Python\n",
                warmRunOf(box, false), warmRunOf(box, true));
}
