// From libclang's types to ours, as far as showing a value needs them.
#include "engine/client/instrument/ProbeWriter.h"
#include "engine/common/base/Text.h"

namespace ks {
namespace {

std::optional<Scalar> probedScalar(CXTypeKind kind)
{
    switch (kind) {
    case CXType_Bool: return Scalar::Bool;
    case CXType_Char_S:
    case CXType_SChar: return Scalar::Int8;
    case CXType_Char_U:
    case CXType_UChar: return Scalar::UInt8;
    case CXType_Short: return Scalar::Int16;
    case CXType_UShort: return Scalar::UInt16;
    case CXType_Int:
    case CXType_Enum: return Scalar::Int32;
    case CXType_UInt: return Scalar::UInt32;
    case CXType_Long:
    case CXType_LongLong: return Scalar::Int64;
    case CXType_ULong:
    case CXType_ULongLong: return Scalar::UInt64;
    case CXType_Half: return Scalar::Half;
    case CXType_Float: return Scalar::Float;
    case CXType_Double: return Scalar::Double;
    default: return std::nullopt;
    }
}

Type probedStruct(CXType type)
{
    const syntax::ClangApi& api = syntax::clang();
    const long long size = api.Type_getSizeOf(type);
    if (size <= 0)
        return {};
    Type result{Type::Form::Struct, syntax::spellingOf(api.getTypeDeclaration(type)),
                static_cast<std::uint64_t>(size)};
    for (const CXCursor& member : syntax::fieldsOf(type)) {
        const long long bits = api.Cursor_getOffsetOfField(member);
        Type inner = probedType(api.getCursorType(member));
        if (bits < 0 || api.Cursor_isBitField(member) || inner.form == Type::Form::Opaque)
            return {.size = result.size};
        result.fields.push_back(
            {syntax::spellingOf(member), static_cast<std::uint64_t>(bits) / 8, std::move(inner)});
    }
    return result;
}

} // namespace

Type probedType(CXType stated)
{
    const syntax::ClangApi& api = syntax::clang();
    const CXType type = api.getCanonicalType(stated);
    if (const auto scalar = probedScalar(type.kind))
        return scalarType(*scalar);
    if (type.kind == CXType_Pointer)
        return {Type::Form::Pointer, "pointer", sizeof(std::uint64_t)};
    if (type.kind == CXType_LValueReference)
        return probedType(api.getPointeeType(type));
    if (type.kind == CXType_Record)
        return probedStruct(type);
    if (type.kind != CXType_ExtVector && type.kind != CXType_ConstantArray)
        return {};
    Type element = probedType(api.getElementType(type));
    const auto length = static_cast<std::uint64_t>(api.getNumElements(type));
    return element.form == Type::Form::Opaque ? Type()
           : type.kind == CXType_ExtVector    ? vectorType(element.scalar, length, true)
                                              : arrayType(std::move(element), length);
}

} // namespace ks
