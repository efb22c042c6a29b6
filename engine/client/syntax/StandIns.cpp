#include "engine/client/syntax/StandIns.h"

#include "engine/common/base/Hash.h"
#include "engine/common/base/Memo.h"
#include "engine/common/base/Text.h"
#include "engine/common/source/Tokens.h"

#include <algorithm>

namespace ks::syntax {
namespace {

constexpr int maxParses = 4;
constexpr std::string_view reservedWords =
    "alignas alignof asm auto bool break case catch char class const const_cast constant constexpr continue "
    "decltype default defined delete do double dynamic_cast else enum explicit extern false float for friend "
    "global goto half if inline int kernel local long namespace new noexcept nullptr operator private "
    "protected public read_only register reinterpret_cast restrict return short signed sizeof static "
    "static_assert static_cast struct switch template this throw true try typedef typeid typename union "
    "unsigned using virtual void volatile while write_only main __global __local __constant __private "
    "__kernel "
    "__restrict__ __restrict __attribute__ __asm__ __inline__ __inline __read_only __write_only _Float16";

/// A name, with the code that stands before and after it on its line.
struct Occurrence {
    std::string_view before, name, after;
};

Occurrence occurrenceAt(const TranslationUnit::Spot& spot)
{
    const std::string_view text = spot.text;
    std::size_t end = spot.offset;
    while (end < text.size() && isWordCharacter(text[end]))
        ++end;
    const std::size_t line = text.rfind('\n', spot.offset) + 1;
    return {trimmed(text.substr(line, spot.offset - std::min(line, spot.offset))),
            text.substr(spot.offset, end - spot.offset), trimmed(text.substr(end, 80))};
}

bool namesType(const Occurrence& use)
{
    const bool isCapitals = std::ranges::none_of(use.name, [](char c) { return c >= 'a' && c <= 'z'; });
    if (use.after.empty())
        return false;
    if (isWordCharacter(use.after[0]) || use.before.ends_with("const") || use.before.ends_with("global"))
        return true;
    if (use.after[0] == '*' || use.after[0] == '&')
        return !isCapitals && !use.after.starts_with("&&");
    if (use.before.ends_with('<') && use.after[0] == '>')
        return true;
    return use.before.ends_with('(') && use.after.size() > 1 && use.after[0] == ')' &&
           (isWordCharacter(use.after[1]) || use.after[1] == '(');
}

/// Empty where no simple declaration would do, as for a namespace or a class template.
std::string standInFor(const Occurrence& use, SourceSet::Language language)
{
    const bool isCpp = language == SourceSet::Language::Cpp, inStd = use.before.ends_with("std::");
    if (use.after.starts_with("::") || use.before.ends_with('.') || use.before.ends_with("->") ||
        (use.before.ends_with("::") && !inStd))
        return {};
    std::string text;
    if (use.after.starts_with('('))
        text = isCpp ? concat("template <class... A> int ", use.name, "(A...);")
                     : concat("int __attribute__((overloadable)) ", use.name, "(...);");
    else if (namesType(use))
        text = concat("typedef int ", use.name, ';');
    else if (!use.after.starts_with('<') || use.after.starts_with("< ") || use.after.starts_with("<="))
        text = concat(isCpp ? "extern int " : "extern __constant int ", use.name, ';');
    return inStd && !text.empty() ? concat("namespace std { ", text, " }") : text;
}

Words declaredNames(const TranslationUnit& unit)
{
    Words names;
    for (const CXCursor& cursor : descendantsOf(clang().getTranslationUnitCursor(unit.handle()))) {
        if (clang().isDeclaration(cursor.kind) && cursor.kind != CXCursor_FieldDecl)
            names.insert(spellingOf(cursor));
    }
    return names;
}

/// `tried` holds the names that have a stand-in already.
std::string moreStandIns(const TranslationUnit& unit, SourceSet::Language language, Words& tried)
{
    const std::vector<TranslationUnit::Spot> spots = unit.errorSpots();
    const Words declared = spots.empty() ? Words() : declaredNames(unit);
    std::string text;
    for (const TranslationUnit::Spot& spot : spots) {
        const Occurrence use = occurrenceAt(spot);
        const std::string name = concat(use.before.ends_with("std::") ? "std::" : "", use.name);
        if (use.name.empty() || isDigit(use.name[0]) || declared.contains(name) || tried.contains(name) ||
            mentions(reservedWords, use.name))
            continue;
        if (const std::string standIn = standInFor(use, language); !standIn.empty()) {
            tried.insert(name);
            text += standIn + '\n';
        }
    }
    return text;
}

} // namespace

TranslationUnit parseWithStandIns(const SourceSet& sources)
{
    static Memo<std::string> known(64);
    const Words words = wordsOf(sources);
    std::string prelude = preludeFor(sources.language, words);
    std::string key = prelude + join(words, " ");
    for (const auto& [name, value] : sources.macros)
        key += ' ' + name;
    key = contentHash(key);
    if (const auto remembered = known.find(key))
        return {sources, *remembered};
    Words tried;
    for (int parses = 1;; ++parses) {
        TranslationUnit unit(sources, prelude);
        const std::string more = parses < maxParses ? moreStandIns(unit, sources.language, tried) : "";
        if (more.empty()) {
            known.put(key, prelude);
            return unit;
        }
        prelude += more;
    }
}

} // namespace ks::syntax
