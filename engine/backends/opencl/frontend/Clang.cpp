#include "engine/backends/opencl/frontend/Clang.h"

#include "engine/client/compile/ComputedIncludes.h"
#include "engine/client/syntax/TranslationUnit.h"
#include "engine/common/base/Text.h"

namespace ks {
namespace {

using syntax::childrenOf;
using syntax::clang;
using syntax::ClangApi;
using syntax::fieldsOf;
using syntax::take;

/// Clang's own header for OpenCL may not be installed, and only its types matter here.
std::string typePrelude()
{
    std::string text =
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
        "typedef unsigned char uchar; typedef unsigned short ushort; typedef unsigned int uint; typedef "
        "unsigned long ulong;\n"
        "typedef ulong size_t; typedef ulong uintptr_t; typedef long ptrdiff_t; typedef long intptr_t;\n";
    for (const char* scalar :
         {"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "half", "float", "double"}) {
        for (const int components : {2, 3, 4, 8, 16})
            text += concat("typedef ", scalar, ' ', scalar, components, " __attribute__((ext_vector_type(",
                           components, ")));\n");
    }
    // An atomic object is laid out as its plain type.
    for (const char* scalar : {"int", "uint", "long", "ulong", "half", "float", "double", "size_t",
                               "intptr_t", "uintptr_t", "ptrdiff_t"})
        text += concat("#define atomic_", scalar, ' ', scalar, '\n');
    return text + "#define atomic_flag int\n#define _Atomic(type) type\n";
}

std::optional<Scalar> scalarOf(CXTypeKind kind)
{
    static const std::map<CXTypeKind, Scalar> scalars = {
        {CXType_Bool, Scalar::Bool},     {CXType_Char_S, Scalar::Int8},  {CXType_SChar, Scalar::Int8},
        {CXType_Char_U, Scalar::UInt8},  {CXType_UChar, Scalar::UInt8},  {CXType_Short, Scalar::Int16},
        {CXType_UShort, Scalar::UInt16}, {CXType_Int, Scalar::Int32},    {CXType_UInt, Scalar::UInt32},
        {CXType_Long, Scalar::Int64},    {CXType_ULong, Scalar::UInt64}, {CXType_Half, Scalar::Half},
        {CXType_Float, Scalar::Float},   {CXType_Double, Scalar::Double}};
    const auto found = scalars.find(kind);
    return found == scalars.end() ? std::nullopt : std::optional(found->second);
}

std::string plainSpelling(CXType type)
{
    const std::string spelling = take(clang().getTypeSpelling(type));
    return contains(spelling, "(") ? "struct" : spelling.substr(spelling.rfind(' ') + 1);
}

/// Clang recovers from a type that it does not know by taking it for int, or by dropping the field.
bool isBroken(CXType type, const syntax::TranslationUnit& unit)
{
    const ClangApi& api = clang();
    for (CXCursor declaration = api.getTypeDeclaration(type); api.isDeclaration(declaration.kind);
         declaration = api.getTypeDeclaration(api.getTypedefDeclUnderlyingType(declaration))) {
        if (unit.hasErrorWithin(declaration))
            return true;
    }
    return false;
}

Type convert(CXType stated, const syntax::TranslationUnit& unit)
{
    const ClangApi& api = clang();
    if (isBroken(stated, unit))
        return {Type::Form::Opaque, plainSpelling(stated)};
    const CXType type = api.getCanonicalType(stated);
    if (const auto scalar = scalarOf(type.kind))
        return scalarType(*scalar);
    if (type.kind == CXType_ExtVector || type.kind == CXType_ConstantArray) {
        Type element = convert(api.getElementType(type), unit);
        if (element.form == Type::Form::Opaque)
            return element;
        const auto length = static_cast<std::uint64_t>(api.getNumElements(type));
        return type.kind == CXType_ExtVector ? vectorType(element.scalar, length, true)
                                             : arrayType(std::move(element), length);
    }
    Type result{Type::Form::Opaque, plainSpelling(type)};
    if (type.kind == CXType_Enum) {
        const CXCursor declaration = api.getTypeDeclaration(type);
        result = convert(api.getEnumDeclIntegerType(declaration), unit);
        result.name = plainSpelling(type);
        for (const CXCursor child : childrenOf(declaration)) {
            if (child.kind == CXCursor_EnumConstantDecl)
                result.enumerators.push_back(
                    {take(api.getCursorSpelling(child)), api.getEnumConstantDeclValue(child)});
        }
    }
    for (const CXCursor member : type.kind == CXType_Record ? fieldsOf(type) : std::vector<CXCursor>()) {
        result.form = Type::Form::Struct;
        Field field{take(api.getCursorSpelling(member)), 0, convert(api.getCursorType(member), unit)};
        if (field.type.form == Type::Form::Opaque && isBroken(api.getCursorType(member), unit))
            return {Type::Form::Opaque, result.name};
        if (field.name.empty() || contains(field.name, "(anonymous"))
            std::ranges::move(field.type.fields, std::back_inserter(result.fields));
        else
            result.fields.push_back(std::move(field));
    }
    return result;
}

} // namespace

std::map<std::string, std::vector<Type>> readOpenClTypes(const Program& program,
                                                         const std::vector<std::string>& macros)
{
    const ClangApi& api = clang();
    syntax::SourceSet sources = sourceSetOf(program);
    sources.options.emplace_back("-undef");
    sources.options.insert(sources.options.end(), macros.begin(), macros.end());
    const syntax::TranslationUnit unit(sources, typePrelude(), CXTranslationUnit_SkipFunctionBodies);

    std::map<std::string, std::vector<Type>> kernels;
    for (const CXCursor function : unit.declarations()) {
        std::vector<Type> types;
        for (int k = 0; function.kind == CXCursor_FunctionDecl && k < api.Cursor_getNumArguments(function);
             ++k) {
            const CXCursor parameter = api.Cursor_getArgument(function, static_cast<unsigned>(k));
            const CXType stated = api.getCursorType(parameter), plain = api.getCanonicalType(stated);
            const CXType type =
                stated.kind == plain.kind ? stated : plain; // keeps the typedefs that it points to
            const bool isArray = type.kind == CXType_ConstantArray || type.kind == CXType_IncompleteArray;
            types.push_back(unit.hasErrorWithin(parameter) || isBroken(stated, unit)
                                ? Type()
                                : convert(type.kind == CXType_Pointer ? api.getPointeeType(type)
                                          : isArray                   ? api.getElementType(type)
                                                                      : type,
                                          unit));
        }
        if (!types.empty())
            kernels[take(api.getCursorSpelling(function))] = std::move(types);
    }
    return kernels;
}

} // namespace ks
