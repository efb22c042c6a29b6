// The product's version, and that of its file formats.
#pragma once

#include <string_view>

namespace ks {

inline constexpr int formatVersion = 1;

std::string_view productVersion();

} // namespace ks
