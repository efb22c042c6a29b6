// Finds files by a shell's pattern.
#pragma once

#include <string>
#include <vector>

namespace ks {

std::vector<std::string> filesMatching(const std::string& pattern); ///< Sorted within each choice of {a,b}.

} // namespace ks
