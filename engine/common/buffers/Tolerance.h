// How far a value may be from the one that is expected, where the experiment does not say.
#pragma once

#include "engine/common/buffers/Fill.h"

namespace ks {

/// As a share of the expected value; 0 for integers.
double defaultTolerance(Scalar scalar);
/// What a kernel that gives values of this type is taken to compute with.
Rounding roundingOf(Scalar scalar);

/// A value that cancels to nearly zero carries the rounding of its larger terms, whose size only the values
/// around it may tell. So a column's values are sorted into populations, with wide gaps between them, and
/// each is allowed a little of its own population's typical size. A mask of -1e9 is a population by itself.
class Populations {
public:
    Populations(BufferView expected, const Column& column, const Coverage& coverage);

    /// 0 where all of the population have one size.
    double typicalSizeAround(double value) const;
    /// Of all values but those of a repeated constant.
    double largest() const { return m_largest; }

private:
    std::map<int, double> m_typical; ///< By the exponent at which a population starts.
    double m_largest = 0;
};

} // namespace ks
