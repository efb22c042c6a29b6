// Quantities as people read them, to three or four significant digits.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace ks {

std::string significantText(double value, int digits = 3); ///< "0.0123", "41.2", "1980"
std::string groupedText(std::uint64_t value);              ///< "1,048,576"
std::string sizeText(std::uint64_t bytes);                 ///< "48 KiB", "79.2 GiB"
std::string durationText(double nanoseconds);              ///< "41.2 µs"
std::string rateText(double value, std::string_view unit); ///< "3.19 TB/s" for the unit "B/s"

} // namespace ks
