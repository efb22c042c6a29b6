// bench_profiler: sets our times on an NVIDIA card, through CUDA and through OpenCL, beside CUPTI's activity
// records. It needs nvcc and CUPTI, and builds a library that the driver loads into one run of each
// experiment. CUPTI adds code to each kernel that it traces, which slows one with many short blocks, so its
// records are held against our time for those same launches.
#include "engine/client/files/Installation.h"
#include "engine/common/base/Text.h"
#include "engine/common/system/Paths.h"
#include "engine/common/system/Process.h"
#include "engine/common/timing/Statistics.h"
#include "tests/support/Sandbox.h"

#include <cstdio>
#include <filesystem>

using namespace ks;
using namespace ks::test;

namespace {

/// Appends each kernel's name and duration to a file. The process is killed in the end, so a thread flushes.
constexpr const char* tracerSource = R"(
#include <cupti.h>
#include <cstdio>
#include <cstdlib>
#include <thread>
static void lend(uint8_t** buffer, size_t* size, size_t* records) { *buffer = (uint8_t*)malloc(*size = 1 << 20); *records = 0; }
static void take(CUcontext, uint32_t, uint8_t* buffer, size_t, size_t used)
{
    FILE* log = fopen(getenv("TRACE"), "a");
    for (CUpti_Activity* record = nullptr; cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS;) {
        const auto* kernel = (CUpti_ActivityKernel9*)record;
        fprintf(log, "%s %lu\n", kernel->name, kernel->end - kernel->start);
    }
    fclose(log);
    free(buffer);
}
extern "C" int InitializeInjection()
{
    cuptiActivityRegisterCallbacks(lend, take);
    cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
    std::thread([] { for (;; cuptiActivityFlushAll(0)) std::this_thread::sleep_for(std::chrono::milliseconds(40)); }).detach();
    return 1;
}
)";

} // namespace

int main()
{
    const Sandbox box;
    const ProgramOutcome built =
        runProgram({findProgram("nvcc"), "-shared", "-Xcompiler=-fPIC", box.write("tracer.cpp", tracerSource),
                    "-lcupti", "-o", box.path("tracer.so")},
                   120);
    if (built.exitCode != 0)
        return std::puts(("the tracer does not build: " + built.errors).c_str()) >= 0;
    std::vector<std::array<std::string, 3>> cases;
    for (const int power : {10, 14, 18, 20, 22, 24, 26})
        cases.push_back({"saxpy", "saxpy", concat("n=1<<", power)});
    cases.push_back({"reduction", "reduce", "n=1<<24"});
    cases.push_back({"matmul-tiled", "matmul", "n=1024"});
    std::printf("%-24s %10s %12s %10s %10s   in µs\n", "", "CUPTI", "CUDA, traced", "CUDA", "OpenCL");
    for (const auto& [name, kernel, size] : cases) {
        const auto time = [&](const std::string& suffix,
                              const std::map<std::string, std::string>& environment) {
            // Where the precision is out of reach, sampling lasts for its whole time.
            const Outcome outcome =
                box.run({"run", concat(resourceDir(), "/examples/", name, suffix, ".toml"), "--set", size,
                         "--device", "gpu", "--sample-time", "0.4", "--precision", "0.00001", "--json"},
                        environment);
            return outcome.exitCode == 0
                       ? outcome.json()["results"][0]["launches"][0]["time"]["median_ns"].get<double>() / 1e3
                       : 0;
        };
        const double whileTraced = time(
            "-cuda", {{"CUDA_INJECTION64_PATH", box.path("tracer.so")}, {"TRACE", box.write("trace", "")}});
        std::vector<double> traced;
        for (const std::string& line : split(box.read("trace"), '\n')) {
            if (contains(line, kernel))
                traced.push_back(parseDouble(line.substr(line.rfind(' ') + 1)).value_or(0) / 1e3);
        }
        // The warm-up comes first, and the reduction's second launch is far shorter than its first.
        traced.erase(traced.begin(), traced.begin() + std::ssize(traced) / 2);
        const double longest = traced.empty() ? 0 : std::ranges::max(traced);
        if (name == "reduction")
            std::erase_if(traced, [&](double each) { return each < longest / 3; });
        std::printf("%-24s %10.2f %12.2f %10.2f %10.2f\n", concat(name, ' ', size).c_str(), median(traced),
                    whileTraced, time("-cuda", {}), time("", {}));
        std::fflush(stdout);
    }
}
