#include "engine/client/capture/TypedValue.h"

#include "engine/common/base/Text.h"

namespace ks {

Value typedValue(const Type& type, ByteSpan bytes, std::uint64_t at, const std::string& name,
                 const PointerNamer& namePointer)
{
    using Form = Type::Form;
    if (at > bytes.size() || type.size > bytes.size() - at)
        fail(Cause::Usage, concat("'", name, "' has fewer bytes than its type"));
    if (type.form == Form::Pointer)
        return namePointer(at, name, type.element());
    if (type.form == Form::Scalar) {
        const std::string text = scalarText(type.scalar, &bytes[at]);
        return {isFloatingPoint(type.scalar) && parseInteger(text) ? text + ".0" : text};
    }
    Value::List items;
    for (std::uint64_t k = 0; type.form <= Form::Array && k < type.length; ++k) {
        const Type item = type.form == Form::Vector ? scalarType(type.scalar) : type.element();
        items.push_back(typedValue(item, bytes, at + k * item.size, concat(name, '_', k), namePointer));
    }
    Value::Table fields;
    for (const Field& field : type.form == Form::Struct ? type.fields : std::vector<Field>()) {
        if (field.type.form != Form::Opaque && field.type.size > 0)
            fields.push_back({field.name, typedValue(field.type, bytes, at + field.offset,
                                                     concat(name, '_', field.name), namePointer)});
    }
    return items.empty() ? Value{fields} : Value{items};
}

} // namespace ks
