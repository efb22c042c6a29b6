#include "engine/client/report/ValuesJson.h"

#include "engine/common/base/Text.h"

namespace ks {
namespace {

/// A float reads as its shortest decimal, 0.1 and not 0.10000000149.
Json scalarJson(Scalar scalar, const std::byte* data)
{
    if (isFloatingPoint(scalar))
        return doubleToJson(scalar == Scalar::Double ? loadDouble(scalar, data)
                                                     : parseDouble(scalarText(scalar, data)).value_or(0));
    return std::visit([](auto integer) { return Json(integer); }, loadNumber(scalar, data));
}

/// Appends one object for a struct, and else each of the value's numbers.
void appendValues(const Type& type, const std::byte* data, Json& list)
{
    if (type.form == Type::Form::Struct) {
        Json& object = list.emplace_back(Json::object());
        for (const Field& field : type.fields) {
            Json values = Json::array();
            appendValues(field.type, data + field.offset, values);
            if (!values.empty())
                object[field.name] =
                    field.type.form == Type::Form::Vector || field.type.form == Type::Form::Array ? values
                                                                                                  : values[0];
        }
        return;
    }
    for (std::uint64_t k = 0; type.form != Type::Form::Opaque && k < type.length; ++k) {
        if (type.form == Type::Form::Array)
            appendValues(type.element(), data + k * type.element().size, list);
        else
            list.push_back(scalarJson(type.scalar, data + k * sizeOf(type.scalar)));
    }
}

} // namespace

Json valuesJson(BufferView buffer)
{
    Json list = Json::array();
    for (std::uint64_t k = 0; k < buffer.count; ++k)
        appendValues(*buffer.type, buffer.data + k * buffer.type->size, list);
    return list;
}

} // namespace ks
