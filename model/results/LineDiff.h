// The lines that differ between two texts.
#pragma once

#include <string>
#include <vector>

namespace ks {

/// Each line starts with ' ', '-' or '+'; "⋯" stands for a stretch that is the same. Empty if nothing
/// differs.
std::string lineDiff(const std::string& before, const std::string& after);

} // namespace ks
