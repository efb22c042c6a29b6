// Looks into a buffer without moving all of it: slices, statistics, and the search for mismatches.
#pragma once

#include "engine/common/buffers/BufferContents.h"

#include <stop_token>

namespace ks {

enum class Moment { After, Before };

/// The elements from `first` on, in the buffer's layout.
struct BufferSlice {
    std::uint64_t first = 0, count = 0;
    Bytes values;
    /// Both are empty if no value of the buffer mismatched. Otherwise a byte for each value, not 0 where it
    /// did.
    Bytes mismatched, expected;

    KS_FIELDS(first, count, values, mismatched, expected)
};

struct SummaryQuery {
    Moment moment = Moment::After;
    int column = -1; ///< Of columnsOf(); -1 for all.
    std::uint64_t first = 0;
    std::uint64_t count = ~0ULL >> 1; ///< Cut to what there is.
    std::uint64_t buckets = 512;      ///< At most this many for the envelope.

    KS_FIELDS(moment, column, first, count, buckets)
};

/// Minimum, maximum, mean and histogram are those of the finite values.
struct BufferSummary {
    std::uint64_t finite = 0, nans = 0, infinities = 0;
    double minimum = 0, maximum = 0, mean = 0;
    double binStart = 0, binWidth = 1;
    std::vector<std::uint64_t> histogram;
    std::uint64_t first = 0, bucketSize = 1; ///< In elements.
    std::vector<double> lows, highs;         ///< Of each bucket; NaN if it has no finite value.

    KS_FIELDS(finite, nans, infinities, minimum, maximum, mean, binStart, binWidth, histogram, first,
              bucketSize, lows, highs)
};

/// Fails if the worker does not hold that moment of the buffer.
ByteSpan bytesAt(const BufferContents& buffer, Moment moment);

BufferSlice sliceOf(const BufferContents& buffer, Moment moment, std::uint64_t first, std::uint64_t count);
BufferSummary summaryOf(const BufferContents& buffer, const SummaryQuery& query,
                        const std::stop_token& stop = {});

/// Counts values: `element * columns + column`. Starts beside `from`, or at an end if there is none, and
/// wraps.
std::optional<std::uint64_t> nextMismatch(const BufferContents& buffer, std::optional<std::uint64_t> from,
                                          bool backwards);

} // namespace ks
