// Compares a buffer with what was expected of it.
#pragma once

#include "engine/common/buffers/Fill.h"
#include "engine/common/buffers/Verdict.h"

namespace ks {

/// A value passes if it is within `absolute + relative × |expected|`, or within `ulp` steps of its type. With
/// none given, integers must be equal and floating-point values take defaultTolerance().
struct Tolerance {
    std::optional<double> relative, absolute, ulp;
};

/// The default `relative`. The default `absolute` is a tenth of it times the median size of the expected
/// values, since a value that cancels to nearly zero carries the rounding of its larger terms.
double defaultTolerance(Scalar scalar);

struct Comparison {
    Verdict verdict;
    Bytes mismatched; ///< As in BufferContents.
};

Comparison compareBuffers(BufferView actual, const std::byte* expected, const Coverage& coverage,
                          const Tolerance& tolerance);

std::uint64_t countNans(BufferView buffer);

} // namespace ks
