#include "engine/common/buffers/Tolerance.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace ks {
namespace {

constexpr int populationGap = 11;

int biasedExponent(double value)
{
    return static_cast<int>(std::bit_cast<std::uint64_t>(value) >> 52 & 0x7ff);
}

double sizeAtRank(std::span<const Octave> octaves, std::uint64_t rank)
{
    for (const Octave& octave : octaves) {
        if (rank < octave.count)
            return std::lerp(octave.least, octave.most,
                             static_cast<double>(rank) / static_cast<double>(octave.count));
        rank -= octave.count;
    }
    return 0;
}

} // namespace

double defaultTolerance(Scalar scalar)
{
    switch (scalar) {
    case Scalar::E4m3: return 0.125;
    case Scalar::E5m2: return 0.25;
    case Scalar::Half: return 1e-2;
    case Scalar::BFloat16: return 4e-2;
    case Scalar::Float: return 1e-4;
    case Scalar::Double: return 1e-10;
    default: return 0;
    }
}

Bounds boundsOf(const Tolerance& tolerance, Scalar scalar)
{
    if (tolerance.isDefault())
        return {defaultTolerance(scalar), 0, double(isFloatingPoint(scalar))};
    return {tolerance.relative.value_or(0), tolerance.absolute.value_or(0), tolerance.ulp.value_or(0)};
}

Rounding roundingOf(Scalar scalar)
{
    // Nothing computes in 8 bits. Four steps is what OpenCL allows most of its functions; types of 16 bits
    // mostly compute in float, and get one.
    scalar = sizeOf(scalar) == 1 ? Scalar::Half : scalar;
    return {(sizeOf(scalar) > 2 ? 4 : 1) * stepAt(scalar, 1), defaultTolerance(scalar)};
}

std::vector<Octave> octavesOf(BufferView expected, const Column& column, const Coverage& coverage)
{
    std::vector<Octave> octaves(octaveCount);
    const std::vector<std::uint64_t>& sample = coverage.elements;
    for (std::uint64_t k = 0; k < (sample.empty() ? expected.count : sample.size()); ++k) {
        const double size = std::abs(
            loadDouble(column.scalar, expected.data + (sample.empty() ? k : sample[k]) * expected.type->size +
                                          column.offset));
        if (size > 0 && std::isfinite(size)) {
            Octave& octave = octaves[static_cast<std::size_t>(biasedExponent(size))];
            octave = {octave.count + 1, std::min(octave.least, size), std::max(octave.most, size)};
        }
    }
    return octaves;
}

Populations::Populations(const std::vector<Octave>& octaves)
{
    for (std::size_t first = 0; first < octaves.size(); ++first) {
        if (octaves[first].count == 0)
            continue;
        std::size_t last = first;
        std::uint64_t count = 0;
        for (std::size_t next = first; next < octaves.size() && next <= last + populationGap; ++next) {
            count += octaves[next].count;
            last = octaves[next].count > 0 ? next : last;
        }
        const auto members = std::span(octaves).subspan(first, last - first + 1);
        const bool isConstant = count > 1 && members.front().least == members.back().most;
        // Of values that spread over many decades, the median says nothing about the small ones.
        m_typical[static_cast<int>(first)] =
            isConstant ? 0
                       : std::min(sizeAtRank(members, (count - 1) / 2), 8 * sizeAtRank(members, count / 10));
        m_largest = isConstant && count > 2 ? m_largest : members.back().most;
        first = last;
    }
}

double Populations::allowedAround(double value, Scalar scalar) const
{
    const auto above = m_typical.upper_bound(biasedExponent(value));
    const double typical =
        m_typical.empty() ? 0 : (above == m_typical.begin() ? above : std::prev(above))->second;
    return roundingOf(scalar).relative / 10 * typical;
}

} // namespace ks
