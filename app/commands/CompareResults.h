// The part of `kernelscope compare` that takes two files of results.
#pragma once

#include <string>

namespace ks {

/// Prints how each launch of B compares with the same launch in A, and gives the exit code.
int compareResultFiles(const std::string& a, const std::string& b, const std::string& failSlower, bool json);

} // namespace ks
