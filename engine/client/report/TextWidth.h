// How much room a text takes in a terminal, for aligning columns.
#pragma once

#include <algorithm>
#include <string_view>

namespace ks {

/// Counts the characters of UTF-8, not its bytes.
inline std::size_t widthOf(std::string_view text)
{
    return static_cast<std::size_t>(std::ranges::count_if(text, [](char c) { return (c & 0xc0) != 0x80; }));
}

} // namespace ks
