#include "engine/backends/opencl/frontend/Clang.h"

#include "engine/common/base/Error.h"
#include "engine/common/base/Text.h"
#include "engine/common/system/SharedLibrary.h"

#include <clang-c/Index.h>

#include <functional>
#include <memory>

// clang-format off
#define KS_CLANG_CALLS(X) \
    X(createIndex) X(disposeIndex) X(parseTranslationUnit) X(disposeTranslationUnit) X(getTranslationUnitCursor) \
    X(visitChildren) X(getCursorSpelling) X(getCString) X(disposeString) X(getCursorType) X(getCanonicalType) \
    X(getPointeeType) X(getTypeSpelling) X(getTypeDeclaration) X(getElementType) X(getNumElements) \
    X(getEnumDeclIntegerType) X(getEnumConstantDeclValue) X(Cursor_getNumArguments) X(Cursor_getArgument) \
    X(Type_visitFields)
// clang-format on

namespace ks {
namespace {

struct ClangApi {
#define KS_DECLARE(call) decltype(&::clang_##call) call = nullptr;
    KS_CLANG_CALLS(KS_DECLARE)
#undef KS_DECLARE
};

ClangApi loadClang()
{
    std::vector<std::string> names;
    for (int version = 30; version >= 13; --version)
        names.insert(names.end(),
                     {concat("libclang-", version, ".so.1"), concat("libclang-", version, ".so.", version),
                      concat("libclang.so.", version)});
    names.emplace_back("libclang.so");
    const SharedLibrary library(names);
    if (!library)
        fail(Cause::Usage, "reading the kernel's typedefs and structs needs libclang (Debian: libclang1-15)");
    // Otherwise it would replace this process's signal handlers.
    setenv("LIBCLANG_DISABLE_CRASH_RECOVERY", "1", 0);
    ClangApi api;
#define KS_RESOLVE(call) library.resolve(api.call, "clang_" #call);
    KS_CLANG_CALLS(KS_RESOLVE)
#undef KS_RESOLVE
    return api;
}

const ClangApi& clang()
{
    static const ClangApi api = loadClang();
    return api;
}

std::string take(CXString text)
{
    const char* content = clang().getCString(text);
    std::string copy = content ? content : "";
    clang().disposeString(text);
    return copy;
}

std::vector<CXCursor> childrenOf(CXCursor parent)
{
    std::vector<CXCursor> children;
    clang().visitChildren(
        parent,
        [](CXCursor child, CXCursor, CXClientData list) {
            static_cast<std::vector<CXCursor>*>(list)->push_back(child);
            return CXChildVisit_Continue;
        },
        &children);
    return children;
}

std::vector<CXCursor> fieldsOf(CXType type)
{
    std::vector<CXCursor> fields;
    clang().Type_visitFields(
        type,
        [](CXCursor field, CXClientData list) {
            static_cast<std::vector<CXCursor>*>(list)->push_back(field);
            return CXVisit_Continue;
        },
        &fields);
    return fields;
}

/// Clang's own header for OpenCL may not be installed, and only its types matter here.
std::string prelude()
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
    return text;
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

Type convert(CXType stated)
{
    const ClangApi& api = clang();
    const CXType type = api.getCanonicalType(stated);
    if (const auto scalar = scalarOf(type.kind))
        return scalarType(*scalar);
    if (type.kind == CXType_ExtVector || type.kind == CXType_ConstantArray) {
        Type element = convert(api.getElementType(type));
        const auto length = static_cast<std::uint64_t>(api.getNumElements(type));
        return type.kind == CXType_ExtVector ? vectorType(element.scalar, length, true)
                                             : arrayType(std::move(element), length);
    }
    Type result{Type::Form::Opaque, plainSpelling(type)};
    if (type.kind == CXType_Enum) {
        const CXCursor declaration = api.getTypeDeclaration(type);
        result = convert(api.getEnumDeclIntegerType(declaration));
        result.name = plainSpelling(type);
        for (const CXCursor child : childrenOf(declaration)) {
            if (child.kind == CXCursor_EnumConstantDecl)
                result.enumerators.push_back(
                    {take(api.getCursorSpelling(child)), api.getEnumConstantDeclValue(child)});
        }
    }
    for (const CXCursor member : type.kind == CXType_Record ? fieldsOf(type) : std::vector<CXCursor>()) {
        result.form = Type::Form::Struct;
        Field field{take(api.getCursorSpelling(member)), 0, convert(api.getCursorType(member))};
        if (field.name.empty() || contains(field.name, "(anonymous"))
            std::ranges::move(field.type.fields, std::back_inserter(result.fields));
        else
            result.fields.push_back(std::move(field));
    }
    return result;
}

} // namespace

std::map<std::string, std::vector<Type>> readOpenClTypes(const std::string& source,
                                                         const std::vector<std::string>& options)
{
    const ClangApi& api = clang();
    std::vector<const char*> arguments = {
        "-x",     "cl", "-cl-std=CL1.2",  "-target", "spir64", "-cl-no-stdinc", "-nostdinc",
        "-undef", "-w", "-ferror-limit=0"};
    for (const std::string& option : options)
        arguments.push_back(option.c_str());
    const std::string text = prelude() + source;
    CXUnsavedFile file{"kernel.cl", text.c_str(), text.size()};
    const std::unique_ptr<void, void (*)(CXIndex)> index(api.createIndex(0, 0), api.disposeIndex);
    const std::unique_ptr<CXTranslationUnitImpl, void (*)(CXTranslationUnit)> unit(
        api.parseTranslationUnit(index.get(), file.Filename, arguments.data(),
                                 static_cast<int>(arguments.size()), &file, 1,
                                 CXTranslationUnit_SkipFunctionBodies | CXTranslationUnit_KeepGoing),
        api.disposeTranslationUnit);

    std::map<std::string, std::vector<Type>> kernels;
    for (const CXCursor function :
         unit ? childrenOf(api.getTranslationUnitCursor(unit.get())) : std::vector<CXCursor>()) {
        std::vector<Type> types;
        for (int k = 0; function.kind == CXCursor_FunctionDecl && k < api.Cursor_getNumArguments(function);
             ++k) {
            const CXType type = api.getCanonicalType(
                api.getCursorType(api.Cursor_getArgument(function, static_cast<unsigned>(k))));
            const bool isArray = type.kind == CXType_ConstantArray || type.kind == CXType_IncompleteArray;
            types.push_back(convert(type.kind == CXType_Pointer ? api.getPointeeType(type)
                                    : isArray                   ? api.getElementType(type)
                                                                : type));
        }
        if (!types.empty())
            kernels[take(api.getCursorSpelling(function))] = std::move(types);
    }
    return kernels;
}

} // namespace ks
