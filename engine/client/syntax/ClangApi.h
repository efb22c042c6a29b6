// libclang, which is loaded when it is first needed because it may be absent.
#pragma once

#include <clang-c/Index.h>

#include <string>
#include <vector>

// clang-format off
#define KS_CLANG_API(X) \
    X(createIndex) X(disposeIndex) X(parseTranslationUnit) X(disposeTranslationUnit) X(getTranslationUnitCursor) \
    X(visitChildren) X(getCursorSpelling) X(getCString) X(disposeString) X(getCursorType) X(getCanonicalType) \
    X(getPointeeType) X(getTypeSpelling) X(getTypeDeclaration) X(getElementType) X(getNumElements) \
    X(getEnumDeclIntegerType) X(getEnumConstantDeclValue) X(Cursor_getNumArguments) X(Cursor_getArgument) \
    X(Type_visitFields) X(Type_getSizeOf) X(getTypedefDeclUnderlyingType) X(getCursorPrettyPrinted) \
    X(getCursorReferenced) X(getCursorSemanticParent) X(isDeclaration) X(isExpression) X(isConstQualifiedType) \
    X(Cursor_Evaluate) X(EvalResult_getKind) \
    X(EvalResult_getAsLongLong) X(EvalResult_dispose) X(getNumDiagnostics) X(getDiagnostic) X(disposeDiagnostic) \
    X(getDiagnosticSeverity) X(getDiagnosticLocation) X(getCursorExtent) X(getRange) X(getRangeStart) \
    X(getRangeEnd) X(getExpansionLocation) X(getFileLocation) X(getFileContents) X(tokenize) X(disposeTokens) \
    X(getTokenLocation) X(getInclusions) X(getFileName) X(getCursorResultType) X(getCursorLocation) \
    X(getAddressSpace) X(Cursor_isBitField) X(Cursor_getOffsetOfField) X(Cursor_hasVarDeclGlobalStorage) \
    X(Cursor_getVarDeclInitializer) X(getCursorDefinition)
// clang-format on

namespace ks::syntax {

struct ClangApi {
#define KS_DECLARE(call) decltype(&::clang_##call) call = nullptr;
    KS_CLANG_API(KS_DECLARE)
#undef KS_DECLARE
};

/// The first call loads the library, which takes tens of milliseconds.
bool hasClang();
/// Fails, naming the package, if libclang is not installed.
const ClangApi& clang();

/// Copies the text and releases it.
std::string take(CXString text);
std::string spellingOf(CXCursor cursor);
/// The name of the file in which it is written, or in which the macro that it is part of is used.
std::pair<std::string, std::size_t> fileOffsetOf(CXSourceLocation location);
std::vector<CXCursor> childrenOf(CXCursor parent);
std::vector<CXCursor> descendantsOf(CXCursor parent);
std::vector<CXCursor> fieldsOf(CXType type);

} // namespace ks::syntax
