#include "engine/client/syntax/ClangApi.h"

#include "engine/common/base/Error.h"
#include "engine/common/base/Text.h"
#include "engine/common/system/SharedLibrary.h"

namespace ks::syntax {
namespace {

std::optional<ClangApi> loadClang()
{
    std::vector<std::string> names;
    for (int version = 30; version >= 13; --version)
        names.insert(names.end(),
                     {concat("libclang-", version, ".so.1"), concat("libclang-", version, ".so.", version),
                      concat("libclang.so.", version)});
    names.emplace_back("libclang.so");
    if (const char* chosen = std::getenv("KERNELSCOPE_LIBCLANG"))
        names = {chosen};
    const SharedLibrary library(names);
    if (!library)
        return std::nullopt;
    ClangApi api;
    bool complete = true;
#define KS_RESOLVE(call)                                                                                     \
    library.resolve(api.call, "clang_" #call);                                                               \
    complete = complete && api.call;
    KS_CLANG_API(KS_RESOLVE)
#undef KS_RESOLVE
    return complete ? std::optional(api) : std::nullopt;
}

const std::optional<ClangApi>& loadedClang()
{
    static const std::optional<ClangApi> api = loadClang();
    return api;
}

template <CXChildVisitResult Step>
std::vector<CXCursor> cursorsUnder(CXCursor parent)
{
    std::vector<CXCursor> cursors;
    clang().visitChildren(
        parent,
        [](CXCursor child, CXCursor, CXClientData list) {
            static_cast<std::vector<CXCursor>*>(list)->push_back(child);
            return Step;
        },
        &cursors);
    return cursors;
}

} // namespace

bool hasClang()
{
    return loadedClang().has_value();
}

const ClangApi& clang()
{
    if (!hasClang())
        fail(Cause::Usage, "reading the kernel's source needs libclang (Debian: libclang1)");
    return *loadedClang();
}

std::string take(CXString text)
{
    const char* content = clang().getCString(text);
    std::string copy = content ? content : "";
    clang().disposeString(text);
    return copy;
}

std::string spellingOf(CXCursor cursor)
{
    return take(clang().getCursorSpelling(cursor));
}

std::pair<std::string, std::size_t> fileOffsetOf(CXSourceLocation location)
{
    CXFile file = nullptr;
    unsigned offset = 0;
    clang().getExpansionLocation(location, &file, nullptr, nullptr, &offset);
    return {file ? take(clang().getFileName(file)) : "", offset};
}

std::vector<CXCursor> childrenOf(CXCursor parent)
{
    return cursorsUnder<CXChildVisit_Continue>(parent);
}

std::vector<CXCursor> descendantsOf(CXCursor parent)
{
    return cursorsUnder<CXChildVisit_Recurse>(parent);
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

} // namespace ks::syntax
