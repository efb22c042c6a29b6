#include "engine/client/compile/ComputedIncludes.h"

#include "engine/client/syntax/TranslationUnit.h"
#include "engine/common/base/Text.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/source/SourceFiles.h"

namespace ks {

syntax::SourceSet sourceSetOf(const Program& program)
{
    // No such folder exists, so libclang sees the program's files and no others.
    const std::string folder = "/kernelscope-program/";
    syntax::SourceSet set;
    set.language =
        factsOf(program.backend).isCxx ? syntax::SourceSet::Language::Cpp : syntax::SourceSet::Language::C;
    set.mains = {folder + "main"};
    set.files[set.mains[0]] = mainText(program, program.sources);
    for (const auto& [name, text] : headersOf(program))
        set.files[folder + name] = text;
    set.includeDirs = {folder};
    for (const std::string& option : program.options) {
        if (const std::size_t equals = option.find('='); option.starts_with("-D"))
            set.macros.emplace_back(option.substr(2, equals - 2), option.substr(equals + 1));
        else if (option.starts_with("-cl-std=") || option.starts_with("-U"))
            set.options.push_back(option);
    }
    return set;
}

std::vector<std::string> expandedIncludes(const Program& program)
{
    std::vector<std::string> names;
    if (!syntax::hasClang())
        return names;
    const syntax::TranslationUnit unit(sourceSetOf(program), "",
                                       CXTranslationUnit_DetailedPreprocessingRecord |
                                           CXTranslationUnit_SkipFunctionBodies);
    for (const CXCursor cursor : unit.declarations()) {
        if (cursor.kind != CXCursor_InclusionDirective)
            continue;
        if (std::string name = syntax::spellingOf(cursor);
            !fileNumberIn(name) && !contains(name, "kernelscope-program"))
            names.push_back(std::move(name));
    }
    return names;
}

} // namespace ks
