#include "engine/common/buffers/BufferSummary.h"

#include "engine/common/base/Error.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace ks {
namespace {

constexpr std::uint64_t maxBins = 64;

/// Calls `visit(bucket, values)` with all values of the query, in runs that lie within one bucket.
template <class Visit>
void scan(const BufferContents& buffer, const std::vector<Column>& columns, const SummaryQuery& query,
          std::uint64_t bucketSize, const std::stop_token& stop, Visit visit)
{
    const std::byte* data = bytesAt(buffer, query.moment).data() + query.first * buffer.type.size;
    std::array<double, 2048> values{};
    for (std::uint64_t done = 0, run = 0; done < query.count; done += run) {
        if (stop.stop_requested())
            fail(Cause::Cancelled, "stopped");
        run = std::min<std::uint64_t>({values.size(), query.count - done, bucketSize - done % bucketSize});
        for (const Column& column : columns) {
            loadDoubles(column.scalar, data + done * buffer.type.size + column.offset, buffer.type.size, run,
                        values.data());
            visit(done / bucketSize, std::span<const double>(values.data(), run));
        }
    }
}

void chooseBins(BufferSummary& summary, bool real)
{
    const double halfRange = summary.maximum / 2 - summary.minimum / 2; // the whole may overflow
    summary.binStart = summary.minimum - (real && halfRange > 0 ? 0 : 0.5);
    summary.binWidth = real && halfRange > 0 ? std::max(halfRange / (maxBins / 2.0), 1e-300)
                                             : std::ceil((2 * halfRange + 1) / maxBins);
    summary.histogram.resize(
        real && halfRange > 0 ? maxBins : static_cast<std::size_t>(2 * halfRange / summary.binWidth) + 1);
}

} // namespace

ByteSpan bytesAt(const BufferContents& buffer, Moment moment)
{
    const ByteSpan bytes = moment == Moment::Before ? buffer.before : buffer.after;
    if (bytes.size() < buffer.count * buffer.type.size)
        fail(Cause::Usage, "these contents of the buffer were not kept");
    return bytes;
}

BufferSlice sliceOf(const BufferContents& buffer, Moment moment, std::uint64_t first, std::uint64_t count)
{
    first = std::min(first, buffer.count);
    count = std::min(count, buffer.count - first);
    const auto part = [&](ByteSpan whole) {
        const ByteSpan bytes = whole.subspan(first * buffer.type.size, count * buffer.type.size);
        return Bytes(bytes.begin(), bytes.end());
    };
    BufferSlice slice{first, count, part(bytesAt(buffer, moment))};
    if (moment == Moment::After && !buffer.mismatched.empty()) {
        const std::uint64_t columns = columnsOf(buffer.type).size();
        slice.expected = part(buffer.expected);
        for (std::uint64_t value = first * columns; value < (first + count) * columns; ++value)
            slice.mismatched.push_back(std::byte(buffer.isMismatch(value)));
    }
    return slice;
}

BufferSummary summaryOf(const BufferContents& buffer, const SummaryQuery& asked, const std::stop_token& stop)
{
    SummaryQuery query = asked;
    query.first = std::min(query.first, buffer.count);
    query.count = std::min(query.count, buffer.count - query.first);
    query.buckets = std::clamp<std::uint64_t>(query.buckets, 1, 65536);
    std::vector<Column> columns = columnsOf(buffer.type);
    if (query.column >= 0 && static_cast<std::size_t>(query.column) < columns.size())
        columns = {columns[static_cast<std::size_t>(query.column)]};

    BufferSummary summary;
    summary.first = query.first;
    summary.bucketSize = std::max<std::uint64_t>(1, (query.count + query.buckets - 1) / query.buckets);
    summary.lows.assign((query.count + summary.bucketSize - 1) / summary.bucketSize, std::nan(""));
    summary.highs = summary.lows;
    long double sum = 0;
    scan(buffer, columns, query, summary.bucketSize, stop,
         [&](std::uint64_t bucket, std::span<const double> values) {
             double low = HUGE_VAL, high = -HUGE_VAL;
             long double part = 0;
             for (const double value : values) {
                 if (std::isfinite(value)) {
                     low = std::min(low, value);
                     high = std::max(high, value);
                     part += value;
                 } else {
                     ++(std::isnan(value) ? summary.nans : summary.infinities);
                 }
             }
             sum += part;
             if (low <= high) {
                 summary.lows[bucket] = std::fmin(summary.lows[bucket], low);
                 summary.highs[bucket] = std::fmax(summary.highs[bucket], high);
             }
         });
    summary.finite = query.count * columns.size() - summary.nans - summary.infinities;
    if (summary.finite == 0)
        return summary;

    summary.mean = static_cast<double>(sum / static_cast<long double>(summary.finite));
    summary.minimum = summary.maximum = std::nan("");
    for (std::size_t bucket = 0; bucket < summary.lows.size(); ++bucket) {
        summary.minimum = std::fmin(summary.minimum, summary.lows[bucket]);
        summary.maximum = std::fmax(summary.maximum, summary.highs[bucket]);
    }
    chooseBins(summary, std::ranges::any_of(columns, isFloatingPoint, &Column::scalar));
    const double scale = 1 / summary.binWidth;
    const auto lastBin = static_cast<double>(summary.histogram.size() - 1);
    scan(buffer, columns, query, query.count, stop, [&](std::uint64_t, std::span<const double> values) {
        for (const double value : values) {
            if (std::isfinite(value))
                ++summary.histogram[static_cast<std::size_t>(
                    std::min((value - summary.binStart) * scale, lastBin))];
        }
    });
    return summary;
}

std::optional<std::uint64_t> nextMismatch(const BufferContents& buffer, std::optional<std::uint64_t> from,
                                          bool backwards)
{
    const std::uint64_t values = buffer.count * columnsOf(buffer.type).size();
    if (buffer.mismatched.empty() || values == 0)
        return std::nullopt;
    std::uint64_t value = std::min(from.value_or(backwards ? 0 : values), values - 1);
    for (std::uint64_t step = 0; step < values; ++step) {
        value = backwards ? (value == 0 ? values : value) - 1 : value + 1 == values ? 0 : value + 1;
        if (buffer.isMismatch(value))
            return value;
    }
    return std::nullopt;
}

} // namespace ks
