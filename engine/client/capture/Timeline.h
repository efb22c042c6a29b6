// Sums a captured program's launches over slices of time, for drawing.
#pragma once

#include "engine/client/capture/Recording.h"

namespace ks {

/// The start of the first launch and the end of the last.
std::pair<double, double> timelineBounds(const ProgramListing& listing);

/// For each kernel, the share of each slice between those bounds in which it ran. It is above 0 wherever it
/// ran at all, and above 1 where several of its launches overlap.
std::vector<std::vector<double>> busyShares(const ProgramListing& listing, std::size_t slices);

} // namespace ks
