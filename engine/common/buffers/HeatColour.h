// The colours of heat maps: lightness rises with the value, so they read in grey and with any colour vision.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace ks {

/// 0xRRGGBB for a fraction from 0 to 1.
inline std::uint32_t heatColour(double fraction)
{
    constexpr std::array<std::uint32_t, 7> stops = {0x14123a, 0x3b3583, 0x2f6a9e, 0x219a98,
                                                    0x55c473, 0xc6df3c, 0xfff6b0};
    const double position = (fraction > 0 ? std::min(fraction, 1.0) : 0) * (stops.size() - 1);
    const std::size_t below = std::min(static_cast<std::size_t>(position), stops.size() - 2);
    const double share = position - static_cast<double>(below);
    std::uint32_t colour = 0;
    for (const int shift : {16, 8, 0})
        colour |= static_cast<std::uint32_t>((stops[below] >> shift & 255) * (1 - share) +
                                             (stops[below + 1] >> shift & 255) * share)
                  << shift;
    return colour;
}

} // namespace ks
