// Turns a timing into a benchmark's figure, with its interval.
#pragma once

#include "engine/client/catalog/BenchResult.h"
#include "engine/common/base/Error.h"
#include "engine/common/timing/Timing.h"

namespace ks {

/// `work` is in bytes or operations.
inline BenchResult rateOf(const Benchmark& benchmark, double work, const Timing& timing)
{
    if (!(timing.low > 0))
        fail(Cause::Driver, "the driver's timer gave no valid sample");
    return {.benchmark = &benchmark,
            .value = work / timing.median * 1e9,
            .low = work / timing.high * 1e9,
            .high = work / timing.low * 1e9,
            .samples = timing.samples.size()};
}

inline BenchResult timeOf(const Benchmark& benchmark, const Timing& timing)
{
    return {.benchmark = &benchmark,
            .value = timing.median / 1e9,
            .low = timing.low / 1e9,
            .high = timing.high / 1e9,
            .samples = timing.samples.size()};
}

} // namespace ks
