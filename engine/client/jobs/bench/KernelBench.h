// The benchmarks that are experiments: sizes them to the device, finds their best configuration, times it.
#pragma once

#include "engine/client/catalog/BenchResult.h"
#include "engine/client/jobs/bench/Variants.h"

namespace ks {

/// In an experiment, the launch that states `bytes` or `flops` is the one that counts; `rounds` in [args]
/// scales its length, and `size` in [sweep] is the working set of a curve.
class KernelBench {
public:
    KernelBench(const Target& target, const std::vector<const Benchmark*>& chosen,
                const std::stop_token& stop);

    /// Fails if a kernel's output is wrong, or if no configuration runs.
    BenchResult measure(const Benchmark& benchmark);

private:
    BenchResult measurePeak(const Benchmark& benchmark, std::vector<Variant> variants) const;
    BenchResult measureCurve(const Benchmark& benchmark, const Variant& variant) const;
    RunResult timeSteadily(const Variant& variant, std::uint64_t rounds) const;
    RunResult timeInBursts(const Variant& variant, std::uint64_t rounds) const;
    double measureClock(const Benchmark& benchmark) const;
    std::vector<std::uint64_t> workingSets(const Benchmark& benchmark) const;
    RunResult run(const Variant& variant, const std::string& name, std::uint64_t value,
                  const StoppingRule& rule) const;

    Compiler m_compiler;
    Variants m_variants;
};

} // namespace ks
