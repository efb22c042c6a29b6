// The table of benchmarks: what each measures, in which unit, and the theoretical peak.
#pragma once

#include "engine/common/device/Device.h"

#include <span>
#include <string_view>

namespace ks {

struct Benchmark {
    enum class Kind {
        Kernel,   ///< An experiment of resources/benchmarks, at its best configuration.
        Curve,    ///< Such an experiment, against the size of its working set.
        Transfer, ///< Copies by the driver, against their size.
        Launch,
    };

    std::string_view name;
    Kind kind;
    std::string_view unit; ///< "B/s", "FLOP/s", "OP/s", or "s", where less is better.
    std::string_view group, title, meaning;

    bool isTime() const { return unit == "s"; }
    bool hasExperiment() const { return kind == Kind::Kernel || kind == Kind::Curve; }
    /// Its rate is also given as a ratio of fp32.
    bool isArithmetic() const { return group == "Arithmetic" || group == "Tensor cores"; }
};

/// In the order in which they run and are shown.
std::span<const Benchmark> benchmarks();
const Benchmark* findBenchmark(std::string_view name);

/// Each entry is a name, or the start of some up to a hyphen: "memory", "tensor". None means all.
/// Fails with Cause::Usage on an entry that matches nothing.
std::vector<const Benchmark*> chooseBenchmarks(const std::vector<std::string>& names);

std::optional<double> theoreticalPeakOf(const Benchmark& benchmark, const Device& device);
/// Why the device cannot do it; empty if it can.
std::string whyUnsupported(const Benchmark& benchmark, const Device& device);

/// "3190 GB/s", "65.2 TFLOP/s", "346 ns"
std::string figureText(const Benchmark& benchmark, double value);

} // namespace ks
