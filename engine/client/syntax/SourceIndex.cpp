#include "engine/client/syntax/SourceIndex.h"

#include "engine/client/syntax/StandIns.h"
#include "engine/common/base/Hash.h"
#include "engine/common/base/Memo.h"
#include "engine/common/base/Text.h"

#include <algorithm>

namespace ks::syntax {
namespace {

bool isFunction(CXCursorKind kind)
{
    return kind == CXCursor_FunctionDecl || kind == CXCursor_FunctionTemplate || kind == CXCursor_CXXMethod;
}

std::optional<std::int64_t> constantValue(CXCursor declaration)
{
    const ClangApi& api = clang();
    if (declaration.kind == CXCursor_EnumConstantDecl)
        return api.getEnumConstantDeclValue(declaration);
    if (declaration.kind != CXCursor_VarDecl || isFunction(api.getCursorSemanticParent(declaration).kind))
        return std::nullopt;
    // OpenCL's __constant is an address space rather than a qualifier.
    const CXType type = api.getCursorType(declaration);
    if (!api.isConstQualifiedType(type) && !contains(take(api.getTypeSpelling(type)), "__constant"))
        return std::nullopt;
    const std::unique_ptr<void, void (*)(CXEvalResult)> result(api.Cursor_Evaluate(declaration),
                                                               api.EvalResult_dispose);
    if (!result || api.EvalResult_getKind(result.get()) != CXEval_Int)
        return std::nullopt;
    return api.EvalResult_getAsLongLong(result.get());
}

std::optional<Function> readFunction(CXCursor cursor, const TranslationUnit& unit)
{
    const ClangApi& api = clang();
    Function function;
    bool hasBody = false;
    for (const CXCursor& child : childrenOf(cursor)) {
        hasBody = hasBody || child.kind == CXCursor_CompoundStmt;
        if (child.kind == CXCursor_ParmDecl)
            function.parameters.push_back(
                {spellingOf(child), take(api.getTypeSpelling(api.getCursorType(child)))});
        if (child.kind != CXCursor_TemplateTypeParameter && child.kind != CXCursor_NonTypeTemplateParameter)
            continue;
        const std::string printed = take(api.getCursorPrettyPrinted(child, nullptr));
        function.templateParameters.push_back(spellingOf(child));
        function.templateDefaults.push_back(contains(printed, " = ") ? printed.substr(printed.find(" = ") + 3)
                                                                     : "");
    }
    if (!hasBody)
        return std::nullopt;
    for (const CXCursor& use : descendantsOf(cursor)) {
        if (use.kind != CXCursor_DeclRefExpr && use.kind != CXCursor_MemberRefExpr)
            continue;
        if (const auto value = constantValue(api.getCursorReferenced(use)))
            function.constants.emplace(spellingOf(use), *value);
    }
    function.body = parseBody(take(api.getCursorPrettyPrinted(cursor, nullptr)));
    function.resultType = take(api.getTypeSpelling(api.getCursorResultType(cursor)));
    function.hasErrors = unit.hasErrorWithin(cursor);
    return function;
}

std::string keyOf(const SourceSet& sources)
{
    std::string key = concat(static_cast<int>(sources.language), join(sources.mains, "\n"), '\0',
                             join(sources.includeDirs, "\n"), '\0', join(sources.options, "\n"));
    for (const auto& [path, text] : sources.files)
        key += concat('\0', path, '\0', contentHash(text));
    for (const auto& [name, value] : sources.macros)
        key += concat('\0', name, '=', value);
    return contentHash(key);
}

} // namespace

struct SourceIndex::Content {
    TranslationUnit unit;
    std::multimap<std::string, CXCursor> declarations;
    std::map<std::string, std::vector<Function>> functions; ///< Those that were asked for.
    std::mutex mutex;

    void add(const std::vector<CXCursor>& cursors)
    {
        for (const CXCursor& cursor : cursors) {
            if (!clang().isDeclaration(cursor.kind))
                continue;
            declarations.emplace(spellingOf(cursor), cursor);
            if (!isFunction(cursor.kind) && cursor.kind != CXCursor_VarDecl)
                add(childrenOf(cursor));
        }
    }

    std::vector<CXCursor> named(const std::string& name) const
    {
        std::vector<CXCursor> cursors;
        for (auto [entry, end] = declarations.equal_range(name); entry != end; ++entry)
            cursors.push_back(entry->second);
        return cursors;
    }
};

std::shared_ptr<const SourceIndex> SourceIndex::of(const SourceSet& sources)
{
    static auto& known = *new Memo<SourceIndex>(4); // libclang may be gone by the time statics are destroyed
    if (!hasClang())
        return nullptr;
    const std::string key = keyOf(sources);
    const auto found = known.find(key);
    return found ? found : known.put(key, SourceIndex(sources));
}

void SourceIndex::preload()
{
    hasClang();
}

SourceIndex::SourceIndex(const SourceSet& sources) : m_content(new Content{parseWithStandIns(sources)})
{
    m_content->add(m_content->unit.declarations());
}

SourceIndex::SourceIndex(SourceIndex&&) noexcept = default;
SourceIndex::~SourceIndex() = default;

const std::vector<Function>& SourceIndex::functions(const std::string& name) const
{
    const std::scoped_lock lock(m_content->mutex);
    const auto [entry, isNew] = m_content->functions.try_emplace(name);
    for (const CXCursor& cursor : isNew ? m_content->named(name) : std::vector<CXCursor>()) {
        if (auto function = isFunction(cursor.kind) ? readFunction(cursor, m_content->unit) : std::nullopt)
            entry->second.push_back(std::move(*function));
    }
    return entry->second;
}

std::optional<NamedType> SourceIndex::type(const std::string& name) const
{
    const ClangApi& api = clang();
    const std::scoped_lock lock(m_content->mutex);
    for (const CXCursor& cursor : m_content->named(name)) {
        if (cursor.kind != CXCursor_TypedefDecl && cursor.kind != CXCursor_TypeAliasDecl &&
            cursor.kind != CXCursor_StructDecl && cursor.kind != CXCursor_ClassDecl)
            continue;
        const CXType type = api.getCanonicalType(api.getCursorType(cursor));
        NamedType found{take(api.getTypeSpelling(type)),
                        static_cast<std::uint64_t>(std::max(api.Type_getSizeOf(type), 0LL))};
        for (const CXCursor& member : childrenOf(api.getTypeDeclaration(type))) {
            if (member.kind == CXCursor_FieldDecl)
                found.fields.push_back(spellingOf(member));
        }
        return found;
    }
    return std::nullopt;
}

std::optional<GlobalVariable> SourceIndex::variable(const std::string& name) const
{
    const std::scoped_lock lock(m_content->mutex);
    for (const CXCursor& cursor : m_content->named(name)) {
        if (cursor.kind != CXCursor_VarDecl)
            continue;
        // A struct's implicit constructor counts as an initialiser, but is not printed.
        const CXType type = clang().getCursorType(cursor);
        return GlobalVariable{take(clang().getTypeSpelling(type)),
                              contains(take(clang().getCursorPrettyPrinted(cursor, nullptr)), " = "),
                              type.kind == CXType_IncompleteArray};
    }
    return std::nullopt;
}

} // namespace ks::syntax
