#include "engine/client/catalog/Benchmark.h"

#include "engine/common/base/Error.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/device/DeviceFacts.h"
#include "engine/common/device/TheoreticalPeaks.h"

#include <algorithm>
#include <set>

namespace ks {
namespace {

using BenchKind = Benchmark::Kind;

// clang-format off
constexpr Benchmark table[] = {
    {"memory-read", BenchKind::Kernel, "B/s", "Memory", "Memory read", "Reading noise from a set far larger than the last cache."},
    {"memory-write", BenchKind::Kernel, "B/s", "Memory", "Memory write", "Writing noise to a set far larger than the last cache."},
    {"memory-copy", BenchKind::Kernel, "B/s", "Memory", "Memory copy", "Copying within the device's memory. Bytes read and bytes written both count."},
    {"local-memory", BenchKind::Kernel, "B/s", "Memory", "Local memory", "Reading local (shared) memory with no bank conflicts, on all compute units together."},
    {"fp32", BenchKind::Kernel, "FLOP/s", "Arithmetic", "fp32", "Multiply-adds in single precision, each counted as two operations."},
    {"fp16", BenchKind::Kernel, "FLOP/s", "Arithmetic", "fp16", "Multiply-adds in half precision, without tensor cores."},
    {"fp64", BenchKind::Kernel, "FLOP/s", "Arithmetic", "fp64", "Multiply-adds in double precision, without tensor cores."},
    {"int32", BenchKind::Kernel, "OP/s", "Arithmetic", "int32", "Multiply-adds of 32-bit integers, each counted as two operations."},
    {"int64", BenchKind::Kernel, "OP/s", "Arithmetic", "int64", "Multiply-adds of 64-bit integers, each counted as two operations."},
    {"int8-dot", BenchKind::Kernel, "OP/s", "Arithmetic", "int8 dot product", "Dot products of four bytes with four bytes, each counted as eight operations."},
    {"tensor-fp16", BenchKind::Kernel, "FLOP/s", "Tensor cores", "Tensor fp16", "Dense matrix products of halves, summed in single precision."},
    {"tensor-bf16", BenchKind::Kernel, "FLOP/s", "Tensor cores", "Tensor bf16", "Dense matrix products of bfloat16, summed in single precision."},
    {"tensor-tf32", BenchKind::Kernel, "FLOP/s", "Tensor cores", "Tensor tf32", "Dense matrix products of TF32, summed in single precision."},
    {"tensor-fp8", BenchKind::Kernel, "FLOP/s", "Tensor cores", "Tensor fp8", "Dense matrix products of E4M3, summed in single precision."},
    {"tensor-int8", BenchKind::Kernel, "OP/s", "Tensor cores", "Tensor int8", "Dense matrix products of bytes, summed in 32 bits."},
    {"atomic-global", BenchKind::Kernel, "OP/s", "Atomics", "Global atomics", "32-bit atomic additions in global memory, each work-item to a counter of its own."},
    {"atomic-local", BenchKind::Kernel, "OP/s", "Atomics", "Local atomics", "32-bit atomic additions in local (shared) memory, each work-item to a counter of its own."},
    {"cache-latency", BenchKind::Curve, "s", "Caches", "Load latency", "The time of one dependent load, against the size of the set. The figure is that of the largest set."},
    {"cache-bandwidth", BenchKind::Curve, "B/s", "Caches", "Cache bandwidth", "The rate at which all compute units read one set, against its size. The figure is the highest."},
    {"host-to-device", BenchKind::Transfer, "B/s", "Transfers", "Host to device", "Copying from pinned host memory. The figure is that of the largest copy."},
    {"device-to-host", BenchKind::Transfer, "B/s", "Transfers", "Device to host", "Copying to pinned host memory. The figure is that of the largest copy."},
    {"host-to-device-pageable", BenchKind::Transfer, "B/s", "Transfers", "Host to device, pageable", "Copying from ordinary host memory. The figure is that of the largest copy."},
    {"device-to-host-pageable", BenchKind::Transfer, "B/s", "Transfers", "Device to host, pageable", "Copying to ordinary host memory. The figure is that of the largest copy."},
    {"device-to-device", BenchKind::Transfer, "B/s", "Transfers", "Device to device", "Copying to the next device of the same platform, directly if the two allow it."},
    {"launch-latency", BenchKind::Launch, "s", "Launches", "Launch latency", "From the host's call until the kernel runs."},
    {"launch-round-trip", BenchKind::Launch, "s", "Launches", "Launch round trip", "From the host's call until it has waited for the end of an empty kernel."},
};
// clang-format on

struct Ceiling {
    std::string_view name;
    Precision precision;
    Release since; ///< The compute capability that its kernel needs.
};

constexpr Ceiling ceilings[] = {{"fp16", Precision::Fp16},
                                {"fp32", Precision::Fp32},
                                {"fp64", Precision::Fp64},
                                {"tensor-fp16", Precision::TensorFp16, {7, 5}},
                                {"tensor-bf16", Precision::TensorBf16, {8, 0}},
                                {"tensor-tf32", Precision::TensorTf32, {8, 0}},
                                {"tensor-fp8", Precision::TensorFp8, {8, 9}},
                                {"tensor-int8", Precision::TensorInt8, {7, 5}}};

const Ceiling* ceilingOf(const Benchmark& benchmark)
{
    const auto* found = std::ranges::find(ceilings, benchmark.name, &Ceiling::name);
    return found == std::end(ceilings) ? nullptr : found;
}

std::string needsCapability(Release least, const Device& device)
{
    if (computeCapability(device) >= least)
        return "";
    return concat("it needs compute capability ", releaseText(least), ", and the device has ",
                  releaseText(computeCapability(device)));
}

} // namespace

std::span<const Benchmark> benchmarks()
{
    return table;
}

const Benchmark* findBenchmark(std::string_view name)
{
    const auto* found = std::ranges::find(table, name, &Benchmark::name);
    return found == std::end(table) ? nullptr : found;
}

std::vector<const Benchmark*> chooseBenchmarks(const std::vector<std::string>& names)
{
    std::set<const Benchmark*> chosen;
    std::vector<std::string> known;
    for (const Benchmark& benchmark : table) {
        known.emplace_back(benchmark.name);
        if (names.empty())
            chosen.insert(&benchmark);
    }
    for (const std::string& given : names) {
        const std::string name = lowered(trimmed(given));
        const auto matches = [&](const Benchmark& benchmark) {
            return findBenchmark(name) ? benchmark.name == name : benchmark.name.starts_with(name + '-');
        };
        if (std::ranges::none_of(table, matches))
            fail(Cause::Usage, concat("there is no benchmark '", given, "' among ", join(known, ", "),
                                      didYouMean(name, known)));
        for (const Benchmark& benchmark : table) {
            if (matches(benchmark))
                chosen.insert(&benchmark);
        }
    }
    return {chosen.begin(), chosen.end()};
}

std::optional<double> theoreticalPeakOf(const Benchmark& benchmark, const Device& device)
{
    if (const Ceiling* ceiling = ceilingOf(benchmark))
        return theoreticalFlops(device, ceiling->precision);
    if (benchmark.name.starts_with("memory-"))
        return theoreticalBandwidth(device);
    // NVLink, between cards or to a Grace CPU, is not limited by PCIe.
    if (benchmark.kind == BenchKind::Transfer && contains(benchmark.name, "host") && !isIntegrated(device) &&
        !contains(device.name, "GH200") && !contains(device.name, "GB200"))
        return theoreticalLinkBandwidth(device);
    return std::nullopt;
}

std::string whyUnsupported(const Benchmark& benchmark, const Device& device)
{
    const BackendFacts& facts = factsOf(device);
    if ((benchmark.name == "fp16" || benchmark.name == "fp64") && !hasFeature(device, benchmark.name))
        return facts.whyLacking(benchmark.name);
    if (benchmark.name == "int8-dot" && computeCapability(device))
        return needsCapability({6, 1}, device);
    if (benchmark.name == "int8-dot" && !hasExtension(device, "cl_khr_integer_dot_product"))
        return "the driver lacks cl_khr_integer_dot_product";
    if (benchmark.name == "device-to-device" && !facts.hasPeerCopies)
        return "only CUDA says on which device a buffer lies";
    if (benchmark.name.starts_with("tensor-"))
        return facts.hasTensorCores ? needsCapability(ceilingOf(benchmark)->since, device)
                                    : "only CUDA reaches tensor cores";
    return "";
}

std::string figureText(const Benchmark& benchmark, double value)
{
    if (benchmark.isTime())
        return durationText(value * 1e9);
    // Memory is quoted in GB/s, with four digits, so that similar cards can be distinguished.
    if (benchmark.unit == "B/s" && value >= 999.5e9 && value < 9999.5e9)
        return fixedText(value / 1e9, 0) + " GB/s";
    return rateText(value, benchmark.unit);
}

} // namespace ks
