#include "engine/common/values/Type.h"

#include "engine/common/base/Error.h"
#include "engine/common/base/Text.h"

#include <cctype>
#include <map>

namespace ks {
namespace {

constexpr std::uint64_t maxColumns = 65536;

std::string memberName(const std::string& outer, const std::string& inner)
{
    return outer.empty() || inner.empty() ? outer + inner : concat(outer, '.', inner);
}

void appendColumns(const Type& type, const std::string& name, std::uint64_t offset,
                   std::vector<Column>& columns)
{
    if (columns.size() > maxColumns || type.length > maxColumns)
        fail(Cause::Usage,
             concat("a type may hold at most ", maxColumns, " values, and '", type.name, "' passes that"));
    switch (type.form) {
    case Type::Form::Scalar: columns.push_back({name, type.scalar, offset}); break;
    case Type::Form::Pointer: columns.push_back({name, Scalar::UInt64, offset}); break;
    case Type::Form::Vector:
        for (std::uint64_t component = 0; component < type.length; ++component)
            columns.push_back({memberName(name, componentName(component, type.length)), type.scalar,
                               offset + component * sizeOf(type.scalar)});
        break;
    case Type::Form::Array:
        for (std::uint64_t k = 0; k < type.length; ++k)
            appendColumns(type.element(), concat(name, '[', k, ']'), offset + k * type.element().size,
                          columns);
        break;
    case Type::Form::Struct:
        for (const Field& field : type.fields)
            appendColumns(field.type, memberName(name, field.name), offset + field.offset, columns);
        break;
    case Type::Form::Opaque: break;
    }
}

} // namespace

const Type& Type::element() const
{
    if (fields.empty())
        fail(Cause::Driver, "malformed data: an array or a pointer has no element type");
    return fields[0].type;
}

Type scalarType(Scalar scalar)
{
    return {Type::Form::Scalar, std::string(nameOf(scalar)), sizeOf(scalar), scalar};
}

Type vectorType(Scalar scalar, std::uint64_t components, bool padded)
{
    const std::uint64_t stored = padded && components == 3 ? 4 : components;
    return {Type::Form::Vector,
            concat(nameOf(scalar), std::isdigit(nameOf(scalar).back()) ? "x" : "", components),
            stored * sizeOf(scalar), scalar, components};
}

Type arrayType(Type element, std::uint64_t length)
{
    std::string name = element.name;
    name.insert(std::min(name.find('['), name.size()), concat('[', length, ']'));
    Type array{Type::Form::Array, name, element.size * length, element.scalar, length};
    array.fields.push_back({"", 0, std::move(element)});
    return array;
}

std::optional<Type> builtinType(std::string_view name, bool padded)
{
    if (const auto scalar = scalarNamed(name))
        return scalarType(*scalar);
    for (const std::uint64_t components : {16U, 8U, 4U, 3U, 2U, 1U}) {
        const std::string suffix = std::to_string(components);
        if (!name.ends_with(suffix))
            continue;
        if (const auto scalar = scalarNamed(name.substr(0, name.size() - suffix.size())))
            return vectorType(*scalar, components, padded);
    }
    return std::nullopt;
}

std::string componentName(std::uint64_t component, std::uint64_t components)
{
    return components <= 4 ? concat("xyzw"[component % 4]) : concat('s', "0123456789abcdef"[component % 16]);
}

std::vector<Enumerator> enumeratorsIn(const Type& type)
{
    std::vector<Enumerator> enumerators = type.enumerators;
    for (const Field& field : type.fields) {
        for (Enumerator& enumerator : enumeratorsIn(field.type))
            enumerators.push_back(std::move(enumerator));
    }
    return enumerators;
}

std::vector<Column> columnsOf(const Type& type)
{
    std::vector<Column> columns;
    appendColumns(type, "", 0, columns);
    for (const Column& column : columns) {
        if (column.offset > type.size || sizeOf(column.scalar) > type.size - column.offset)
            fail(Cause::Driver,
                 concat("malformed data: '", column.name, "' lies outside its type '", type.name, "'"));
    }
    return columns;
}

std::vector<Column> distinctColumnsOf(const Type& type)
{
    std::vector<Column> distinct;
    std::map<std::uint64_t, std::uint64_t> ends; // by offset
    for (Column& column : columnsOf(type)) {
        const auto next = ends.lower_bound(column.offset + sizeOf(column.scalar));
        if (next != ends.begin() && std::prev(next)->second > column.offset)
            continue;
        ends[column.offset] = column.offset + sizeOf(column.scalar);
        distinct.push_back(std::move(column));
    }
    return distinct;
}

} // namespace ks
