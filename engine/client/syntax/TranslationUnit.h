// One parse of a program by libclang. Missing headers and errors do not end it.
#pragma once

#include "engine/client/syntax/ClangApi.h"
#include "engine/client/syntax/SourceSet.h"

#include <memory>
#include <string_view>

namespace ks::syntax {

class TranslationUnit {
public:
    /// A position in the text of one of the files.
    struct Spot {
        std::string_view text;
        std::size_t offset = 0;
    };

    /// `prelude` goes before the main files; see preludeFor(). Fails if libclang is not installed.
    TranslationUnit(const SourceSet& sources, const std::string& prelude, unsigned flags = 0);

    /// Null if clang refused its arguments.
    CXTranslationUnit handle() const { return m_unit.get(); }
    /// Those outside any namespace, function or class.
    std::vector<CXCursor> declarations() const;
    /// Where the token that each error is about is written, which may be in a macro's definition.
    std::vector<Spot> errorSpots() const;
    bool hasErrorWithin(CXCursor cursor) const;

private:
    std::unique_ptr<void, void (*)(CXIndex)> m_index;
    std::unique_ptr<CXTranslationUnitImpl, void (*)(CXTranslationUnit)> m_unit;
    std::vector<CXSourceLocation> m_errors;
};

} // namespace ks::syntax
