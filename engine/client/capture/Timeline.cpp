#include "engine/client/capture/Timeline.h"

#include <algorithm>

namespace ks {

std::pair<double, double> timelineBounds(const ProgramListing& listing)
{
    const double first = listing.timeline.empty() ? 0 : listing.timeline.front().start;
    double last = first;
    for (const TimelineSpan& span : listing.timeline)
        last = std::max(last, span.start + span.duration);
    return {first, last};
}

std::vector<std::vector<double>> busyShares(const ProgramListing& listing, std::size_t slices)
{
    const auto [first, last] = timelineBounds(listing);
    const double width = std::max(last - first, 1.0) / static_cast<double>(slices);
    std::vector shares(listing.kernels.size(), std::vector<double>(slices));
    for (const TimelineSpan& span : listing.timeline) {
        const double begin = (span.start - first) / width, end = begin + std::max(span.duration, 1.0) / width;
        for (auto slice = std::min(static_cast<std::size_t>(begin), slices - 1);
             slice < slices && static_cast<double>(slice) < end; ++slice)
            shares[span.kernel][slice] += std::max(std::min(end, static_cast<double>(slice + 1)) -
                                                       std::max(begin, static_cast<double>(slice)),
                                                   1e-9);
    }
    return shares;
}

} // namespace ks
