#include "engine/client/syntax/TranslationUnit.h"

#include "engine/common/base/Text.h"

#include <algorithm>

namespace ks::syntax {
namespace {

constexpr const char* preludePath = "/kernelscope-prelude";

std::vector<std::string> argumentsFor(const SourceSet& sources)
{
    // CUDA is read as plain C++: only launches are then errors, and clang looks for no toolkit.
    std::vector<std::string> arguments =
        splitWords(sources.language == SourceSet::Language::C
                       ? "-x cl -cl-std=CL1.2 -target spir64 -cl-no-stdinc -Xclang -fdeclare-opencl-builtins"
                       : "-x c++ -std=c++20 -target nvptx64 -nogpulib -Wno-c++11-narrowing -Wno-register");
    arguments.insert(arguments.end(), {"-nostdinc", "-w", "-ferror-limit=0", "-fno-spell-checking"});
    for (const std::string& folder : sources.includeDirs)
        arguments.push_back("-I" + folder);
    for (const auto& [name, value] : sources.macros)
        arguments.push_back(concat("-D", name, '=', value));
    arguments.insert(arguments.end(), sources.options.begin(), sources.options.end());
    return arguments;
}

std::pair<CXFile, unsigned> expansionOf(CXSourceLocation location)
{
    std::pair<CXFile, unsigned> place;
    clang().getExpansionLocation(location, &place.first, nullptr, nullptr, &place.second);
    return place;
}

} // namespace

TranslationUnit::TranslationUnit(const SourceSet& sources, const std::string& prelude, unsigned flags)
    : m_index(clang().createIndex(0, 0), clang().disposeIndex),
      m_unit(nullptr, clang().disposeTranslationUnit)
{
    const ClangApi& api = clang();
    std::string root = prelude;
    for (const std::string& path : sources.mains)
        root += contains(path, "\"") ? concat("\n#include <", path, ">\n")
                                     : concat("\n#include \"", path, "\"\n");
    std::vector<CXUnsavedFile> files = {{preludePath, root.c_str(), root.size()}};
    for (const auto& [path, text] : sources.files)
        files.push_back({path.c_str(), text.c_str(), text.size()});
    const std::vector<std::string> words = argumentsFor(sources);
    std::vector<const char*> arguments;
    std::ranges::transform(words, std::back_inserter(arguments), &std::string::c_str);
    m_unit.reset(api.parseTranslationUnit(
        m_index.get(), preludePath, arguments.data(), static_cast<int>(arguments.size()), files.data(),
        static_cast<unsigned>(files.size()), flags | CXTranslationUnit_KeepGoing));
    for (unsigned k = 0, count = m_unit ? api.getNumDiagnostics(handle()) : 0; k < count; ++k) {
        const std::unique_ptr<void, void (*)(CXDiagnostic)> diagnostic(api.getDiagnostic(handle(), k),
                                                                       api.disposeDiagnostic);
        if (api.getDiagnosticSeverity(diagnostic.get()) >= CXDiagnostic_Error)
            m_errors.push_back(api.getDiagnosticLocation(diagnostic.get()));
    }
}

std::vector<CXCursor> TranslationUnit::declarations() const
{
    return m_unit ? childrenOf(clang().getTranslationUnitCursor(handle())) : std::vector<CXCursor>();
}

std::vector<TranslationUnit::Spot> TranslationUnit::errorSpots() const
{
    const ClangApi& api = clang();
    std::vector<Spot> spots;
    for (const CXSourceLocation& error : m_errors) {
        // Only tokenizing leads into a macro's definition in every version of libclang.
        CXToken* tokens = nullptr;
        unsigned count = 0, offset = 0;
        CXFile file = nullptr;
        api.tokenize(handle(), api.getRange(error, error), &tokens, &count);
        if (count > 0)
            api.getFileLocation(api.getTokenLocation(handle(), tokens[0]), &file, nullptr, nullptr, &offset);
        api.disposeTokens(handle(), tokens, count);
        std::size_t size = 0;
        if (const char* text = file ? api.getFileContents(handle(), file, &size) : nullptr;
            text && offset < size)
            spots.push_back({{text, size}, offset});
    }
    return spots;
}

bool TranslationUnit::hasErrorWithin(CXCursor cursor) const
{
    const CXSourceRange extent = clang().getCursorExtent(cursor);
    const auto begin = expansionOf(clang().getRangeStart(extent)),
               end = expansionOf(clang().getRangeEnd(extent));
    return std::ranges::any_of(m_errors, [&](const CXSourceLocation& error) {
        const auto [file, offset] = expansionOf(error);
        return file == begin.first && offset >= begin.second && offset <= end.second;
    });
}

} // namespace ks::syntax
