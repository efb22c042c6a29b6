// The header of NumPy's .npy format: what the array holds, and how it is laid out.
#pragma once

#include "engine/common/base/Bytes.h"
#include "engine/common/values/Type.h"

namespace ks {

/// A dtype: a scalar, or a record if it has fields. A complex number is two floating-point values.
struct NpyType {
    std::string name;     ///< As a field of a record.
    std::string spelling; ///< For messages: "float64".
    Scalar scalar = Scalar::UInt8;
    bool bigEndian = false;
    std::uint64_t offset = 0; ///< In its record.
    std::uint64_t size = 0;   ///< Of one repeat.
    std::uint64_t repeats = 1;
    std::vector<NpyType> fields;
};

struct NpyHeader {
    NpyType type;
    std::vector<std::uint64_t> shape;
    std::uint64_t count = 1;
    bool fortranOrder = false;
    ByteSpan data; ///< Holds exactly `count` items.
};

inline constexpr std::string_view npyMagic = "\x93NUMPY";

NpyHeader readNpyHeader(ByteSpan file, const std::string& fileName);
/// `descr` and `shape` are Python literals.
std::string npyHeaderText(const std::string& descr, const std::string& shape);
bool isNumPyType(Scalar scalar);
std::string npyCode(Scalar scalar); ///< "<f4". NumPy has no bfloat16, which is two bytes of no type.

} // namespace ks
