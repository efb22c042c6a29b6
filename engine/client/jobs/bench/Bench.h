// Measures a device itself. The call blocks: make it inside an Engine job.
#pragma once

#include "engine/client/catalog/BenchResult.h"
#include "engine/client/machines/Target.h"

#include <functional>
#include <stop_token>

namespace ks {

/// Called on the job's thread. Each may be empty.
struct BenchObserver {
    std::function<void(const BenchResult&)> finished;
    std::function<void(const std::string&)> warning;
};

/// Each result is remembered as it comes. After a stop, gives those that were finished. Never throws.
BenchResults runBenchmarks(const Target& target, const std::vector<const Benchmark*>& chosen,
                           const std::stop_token& stop, const BenchObserver& observer = {});

/// A brief survey leaves NVML out, which alone knows the card's PCIe link and so its theoretical peak. Never
/// throws.
Device withCardProperties(const Target& target, const std::stop_token& stop);

/// The benchmark's experiment for that back end; empty if there is none.
std::string experimentPathOf(const Benchmark& benchmark, Backend backend);

} // namespace ks
