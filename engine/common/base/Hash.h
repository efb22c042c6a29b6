// Names content by a 128-bit hash, so that what has not changed is neither sent nor made again.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace ks {

std::string contentHash(std::string_view content); ///< 32 hexadecimal digits.
std::uint64_t shortHash(std::string_view content); ///< The same on every machine and in every release.

} // namespace ks
