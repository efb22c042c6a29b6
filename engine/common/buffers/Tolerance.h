// How far a value may be from the one that is expected.
#pragma once

#include "engine/common/buffers/Fill.h"

#include <cmath>

namespace ks {

/// A value passes if it is within `absolute + relative × |expected|`, or within `ulp` steps of its type. With
/// none given, integers must be equal, and other values get the defaults below.
struct Tolerance {
    std::optional<double> relative, absolute, ulp;

    bool isDefault() const { return !relative && !absolute && !ulp; }
};

struct Bounds {
    double relative = 0, absolute = 0, ulp = 0;
};

/// What lets a value of that type pass at a glance.
Bounds boundsOf(const Tolerance& tolerance, Scalar scalar);
/// As a share of the expected value; 0 for integers.
double defaultTolerance(Scalar scalar);
/// What a kernel that gives values of this type is taken to compute with.
Rounding roundingOf(Scalar scalar);

/// The sizes between two powers of two.
struct Octave {
    std::uint64_t count = 0;
    double least = HUGE_VAL, most = 0;
};

/// One for each exponent of a double.
inline constexpr std::size_t octaveCount = 2048;
std::vector<Octave> octavesOf(BufferView expected, const Column& column, const Coverage& coverage);

/// A value that cancels to nearly zero carries the rounding of its larger terms, whose size only the values
/// around it may tell. So a column's values are sorted into populations, with wide gaps between them, and
/// each is allowed a little of its own population's typical size. A mask of -1e9 is a population by itself.
class Populations {
public:
    explicit Populations(const std::vector<Octave>& octaves);

    /// The error that is allowed; 0 where all of the population have one size.
    double allowedAround(double value, Scalar scalar) const;
    /// Of all values but those of a repeated constant.
    double largest() const { return m_largest; }

private:
    std::map<int, double> m_typical; ///< By the exponent at which a population starts.
    double m_largest = 0;
};

} // namespace ks
