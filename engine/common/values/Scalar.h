// The scalar types of kernels, and numbers going into and out of them.
#pragma once

#include "engine/common/base/Fields.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

namespace ks {

enum class Scalar {
    Bool,
    Int8,
    UInt8,
    Int16,
    UInt16,
    Int32,
    UInt32,
    Int64,
    UInt64,
    Half,
    BFloat16,
    Float,
    Double,
    E4m3, ///< The OCP formats of 8 bits. As in CUDA, what is too large becomes the largest finite value.
    E5m2,
};
KS_ENUM(Scalar, Bool, Int8, UInt8, Int16, UInt16, Int32, UInt32, Int64, UInt64, Half, BFloat16, Float, Double,
        E4m3, E5m2)

/// What an expression gives.
using Number = std::variant<std::int64_t, double, std::uint64_t>;

double toDouble(Number number);
long double exactly(Number number);    ///< It holds every double and every integer of 64 bits.
std::string numberText(Number number); ///< Reads back as the same Number: a double always has a point.

std::size_t sizeOf(Scalar scalar);
bool isFloatingPoint(Scalar scalar);
bool isSigned(Scalar scalar);
/// Of a floating-point type: the bits after the point, and the exponent of its smallest normal value.
std::pair<int, int> precisionOf(Scalar scalar);
/// The distance from a value of that type to the next.
double stepAt(Scalar scalar, double value);
std::string_view nameOf(Scalar scalar); ///< As OpenCL C spells it: "uchar", "long", "half"; and "bfloat16".
/// Takes the spellings of OpenCL C, CUDA, <stdint.h> and NumPy.
std::optional<Scalar> scalarNamed(std::string_view name);

Number loadNumber(Scalar scalar, const std::byte* from);
double loadDouble(Scalar scalar, const std::byte* from);
/// Converts as a C cast would, except that a double past the range of 64 bits saturates.
void storeNumber(Scalar scalar, Number number, std::byte* to);
/// False for a fraction or a value out of range in an integer type, and for overflow in a floating-point one.
bool fits(Scalar scalar, Number number);
/// The shortest text that reads back as the stored value.
std::string scalarText(Scalar scalar, const std::byte* from);

/// Whole runs of values, `stride` bytes apart.
void loadDoubles(Scalar scalar, const std::byte* from, std::size_t stride, std::size_t count, double* to);
void loadIntegers(Scalar scalar, const std::byte* from, std::size_t stride, std::size_t count,
                  std::int64_t* to);
void storeDoubles(Scalar scalar, const double* from, std::size_t count, std::byte* to, std::size_t stride);
void storeIntegers(Scalar scalar, const std::int64_t* from, std::size_t count, std::byte* to,
                   std::size_t stride);

void storeUnsigned(Scalar scalar, const std::int64_t* bits, std::size_t count, std::byte* to,
                   std::size_t stride);

/// The values at `base + indices[k] * stride`.
void gatherDoubles(Scalar scalar, const std::byte* base, std::size_t stride, const std::int64_t* indices,
                   std::size_t count, double* to);
void gatherIntegers(Scalar scalar, const std::byte* base, std::size_t stride, const std::int64_t* indices,
                    std::size_t count, std::int64_t* to);

} // namespace ks
