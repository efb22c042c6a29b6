#include "engine/client/compile/CompilerOptions.h"

#include "engine/common/base/Text.h"
#include "engine/common/source/Tokens.h"

#include <algorithm>

namespace ks {
namespace {

/// Without their leading dashes, and with '-' for '_'. One that ends in '*' is the start of a family.
constexpr std::string_view harmless =
    "w Werror Wall Wextra Wno-* O* g G U* cl-* std=* nv-line-info ffast-math fno-* funroll-loops "
    "ffp-contract=* use-fast-math ftz=* prec-div=* "
    "prec-sqrt=* fmad=* maxrregcount=* lineinfo generate-line-info device-debug dopt=* restrict "
    "default-device "
    "device-as-default-execution-space extra-device-vectorization device-int128 device-float128 expt-* "
    "diag-* disable-warnings "
    "Xptxas=* ptxas-options=* minimal Ofc=* Ofast-compile=*";
constexpr std::string_view harmlessToPtxas =
    "v verbose O* w warn-* Werror dlcm=* dscm=* flcm=* fscm=* def-load-cache=* maxrregcount=* "
    "allow-expensive-optimizations=* fmad=*";
constexpr std::string_view takesValue =
    "arch gpu-architecture std maxrregcount ftz prec-div prec-sqrt fmad Xptxas ptxas-options diag-suppress";

std::string bareName(std::string_view option)
{
    return replaced(std::string(option.substr(std::min(option.find_first_not_of('-'), option.size()))), "_",
                    "-");
}

bool isListed(std::string_view option, std::string_view list)
{
    const std::string bare = bareName(option);
    return option.starts_with('-') && std::ranges::any_of(split(list, ' '), [&](const std::string& entry) {
               return entry.ends_with('*') ? bare.starts_with(entry.substr(0, entry.size() - 1))
                                           : bare == entry;
           });
}

bool isHarmless(const std::string& option)
{
    if (!isPlainWord(option) || option.find_first_of("/.") < option.find("CL") ||
        !isListed(option, harmless) || contains(option, "dump"))
        return false;
    const std::vector<std::string> passed = split(option.substr(option.find('=') + 1), ',');
    return !contains(option, "ptxas") || std::ranges::all_of(passed, [](const std::string& inner) {
        return isListed(inner, harmlessToPtxas);
    });
}

} // namespace

CompilerOptions parseCompilerOptions(std::string_view text, const Place& place)
{
    CompilerOptions options;
    const std::vector<std::string> words = splitWords(text);
    for (std::size_t k = 0; k < words.size(); ++k) {
        std::string word = words[k];
        if (k + 1 < words.size() && (word == "-D" || word == "-I" || word == "-U"))
            word += words[++k];
        else if (k + 1 < words.size() && isListed(word, takesValue))
            word += '=' + words[++k];
        const std::size_t equals = std::min(word.find('='), word.size());
        if (word.starts_with("-D"))
            options.macros.emplace_back(word.substr(2, equals - 2),
                                        equals < word.size() ? word.substr(equals + 1) : "1");
        else if (word.starts_with("-I"))
            options.includeDirs.push_back(word.substr(2));
        else if (isListed(word, "arch=* gpu-architecture=*"))
            options.architecture = word.substr(equals + 1);
        else if (isHarmless(word))
            options.others.push_back(word);
        else
            fail(Cause::Usage,
                 concat("the compiler option '", word,
                        "' is not allowed: an experiment may pass only options that cannot start a program "
                        "or write a file"),
                 place);
    }
    return options;
}

void dropUnusedMacros(std::vector<std::string>& options, std::string_view source)
{
    const std::string all = join(options, " ");
    std::erase_if(options, [&](const std::string& option) {
        const std::string name = option.substr(2, option.find_first_of("=(") - 2);
        // The toolkit's headers read macros too.
        const bool forHeaders = name.starts_with('_') || name.starts_with("CU") || name == "NDEBUG";
        return option.starts_with("-D") && !forHeaders && !contains(source, "##") &&
               !mentions(source, name) && !mentions(replaced(all, option, ""), name);
    });
}

} // namespace ks
