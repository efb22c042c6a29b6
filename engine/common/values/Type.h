// A kernel's data type, laid out as the device's compiler lays it out.
#pragma once

#include "engine/common/base/Fields.h"
#include "engine/common/values/Scalar.h"

#include <vector>

namespace ks {

struct Field;

struct Enumerator {
    std::string name;
    std::int64_t value = 0;

    KS_FIELDS(name, value)
};

struct Type {
    enum class Form {
        Scalar, ///< Enums too.
        Vector, ///< `length` components of `scalar`; `size` may hold a padding component.
        Array,  ///< `length` times element().
        Struct,
        Pointer, ///< A struct's field that holds the address of a buffer of element().
        Opaque,  ///< void, or a type that cannot be used; `name` says which.
    };

    Form form = Form::Opaque;
    std::string name;       ///< With typedefs resolved: "float", "float4", "Particle".
    std::uint64_t size = 0; ///< Bytes, with padding.
    Scalar scalar = Scalar::UInt8;
    std::uint64_t length = 1;
    std::vector<Field> fields; ///< Of a struct. An array or a pointer has one, unnamed: its element.
    std::vector<Enumerator> enumerators;

    const Type& element() const;
    KS_FIELDS(form, name, size, scalar, length, fields, enumerators)
};
KS_ENUM(Type::Form, Scalar, Vector, Array, Struct, Pointer, Opaque)

struct Field {
    std::string name;
    std::uint64_t offset = 0;
    Type type;

    KS_FIELDS(name, offset, type)
};

/// One scalar within an element. Tables show a column for each; flat data lists them in this order.
struct Column {
    std::string
        name; ///< "" for a plain scalar, "x" or "s7" for a component, "pos.x" or "taps[2]" in a struct.
    Scalar scalar = Scalar::UInt8;
    std::uint64_t offset = 0;
};

Type scalarType(Scalar scalar);
/// With `padded`, as in OpenCL C, a vector of 3 has the size of 4.
Type vectorType(Scalar scalar, std::uint64_t components, bool padded);
Type arrayType(Type element, std::uint64_t length);
/// A scalar or vector type by name: "uint", "float4".
std::optional<Type> builtinType(std::string_view name, bool padded);

std::string componentName(std::uint64_t component, std::uint64_t components);
/// Fails if the type has more than 65,536 scalars, or one that lies outside its size.
std::vector<Column> columnsOf(const Type& type);

/// Without those that lie over an earlier one: of a union, its first member.
std::vector<Column> distinctColumnsOf(const Type& type);

/// Of the type and of all its parts.
std::vector<Enumerator> enumeratorsIn(const Type& type);

/// Elements of one type in memory that someone else owns.
struct BufferView {
    const Type* type = nullptr;
    const std::byte* data = nullptr;
    std::uint64_t count = 0;
};

} // namespace ks
