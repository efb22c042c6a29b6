// What one benchmark found on one device, and its JSON: printed by `bench`, remembered, and kept in reports.
#pragma once

#include "engine/client/catalog/Benchmark.h"

namespace ks {

struct CurvePoint {
    std::uint64_t bytes = 0;
    double value = 0;
};

struct CacheLevel {
    std::string name;        ///< "L1", "L2", …, "memory"
    std::uint64_t bytes = 0; ///< The largest measured set that it holds; 0 for memory.
    double value = 0;
};

struct BenchResult {
    enum class Status { Ok, Unsupported, Failed };

    const Benchmark* benchmark = nullptr; ///< Never null.
    Status status = Status::Ok;
    std::string reason;       ///< Unless it is Ok.
    double value = 0;         ///< In the benchmark's unit, from the median time.
    double low = 0, high = 0; ///< The 95% interval.
    std::uint64_t samples = 0;
    double clock = 0; ///< In hertz, as counted on the device meanwhile; 0 if it was not.
    std::map<std::string, std::int64_t> config; ///< The one that won.
    std::string method;
    std::vector<CurvePoint> curve;
    std::vector<CacheLevel> levels;
    std::string date; ///< In UTC: "2026-03-01T12:00:00Z".

    bool ok() const { return status == Status::Ok; }
};

using BenchResults = std::vector<BenchResult>;

const BenchResult* findResult(const BenchResults& results, std::string_view name);
/// Replaces that of the same benchmark, and keeps the table's order.
void putResult(BenchResults& results, BenchResult result);
/// Empty unless the result is Ok. If the card ran above its stated clock, the measured clock is used.
std::optional<double> theoreticalPeakOf(const BenchResult& result, const Device& device);
/// Of an arithmetic result, if fp32 was measured too.
std::optional<double> ratioOfFp32(const BenchResult& result, const BenchResults& all);
std::string ratioText(double ratio); ///< "2.0×", "1/64"
std::string configText(const BenchResult& result);
std::string levelText(const Benchmark& benchmark, const CacheLevel& level); ///< "L2 32 MiB: 148 ns"

Json benchResultsToJson(const BenchResults& results, const Device& device);
/// Leaves out entries that it does not understand, such as the benchmarks of a later release.
BenchResults benchResultsFromJson(const Json& entries);

/// Where a device holds them among its derived values; in a report they stand beside those.
inline constexpr const char* benchmarksKey = "benchmarks";

/// Those that were remembered for the device, or saved with it in a report.
BenchResults resultsOf(const Device& device);
/// The value of the best of these benchmarks that the device has.
std::optional<double> measuredPeak(const Device& device, std::initializer_list<std::string_view> names);

} // namespace ks
