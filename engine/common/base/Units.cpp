#include "engine/common/base/Units.h"

#include "engine/common/base/Text.h"

#include <algorithm>
#include <cmath>
#include <initializer_list>

namespace ks {
namespace {

/// Divides `value` by `step` until it is small, and gives the unit that it has reached.
std::string_view reduce(double& value, double step, std::initializer_list<std::string_view> units)
{
    const auto* unit = units.begin();
    for (; std::abs(value) >= step - 0.5 && unit + 1 != units.end(); ++unit)
        value /= step;
    return *unit;
}

} // namespace

std::string significantText(double value, int digits)
{
    if (value == 0 || !std::isfinite(value) || std::abs(value) >= 1e15)
        return shortestText(value);
    const double rounded = std::abs(value) * (1 + 0.5 * std::pow(10.0, -digits));
    const int decimals = std::max(0, digits - 1 - static_cast<int>(std::floor(std::log10(rounded))));
    if (decimals <= 6)
        return fixedText(value, decimals);
    const int exponent = digits - 1 - decimals;
    return concat(fixedText(value / std::pow(10.0, exponent), digits - 1), 'e', exponent);
}

std::string groupedText(std::uint64_t value)
{
    std::string text = std::to_string(value);
    for (std::size_t at = text.size(); at > 3;)
        text.insert(at -= 3, 1, ',');
    return text;
}

std::string sizeText(std::uint64_t bytes)
{
    auto value = static_cast<double>(bytes);
    const std::string_view unit = reduce(value, 1024, {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"});
    return concat(value == std::floor(value) ? fixedText(value, 0) : significantText(value), ' ', unit);
}

std::string durationText(double nanoseconds)
{
    const std::string_view unit = reduce(nanoseconds, 1000, {"ns", "µs", "ms", "s"});
    return concat(significantText(nanoseconds), ' ', unit);
}

std::string rateText(double value, std::string_view unit)
{
    const std::string_view prefix = reduce(value, 1000, {"", "k", "M", "G", "T", "P"});
    return concat(significantText(value), ' ', prefix, unit);
}

} // namespace ks
