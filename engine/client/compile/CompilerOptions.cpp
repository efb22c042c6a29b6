#include "engine/client/compile/CompilerOptions.h"

#include "engine/common/base/Text.h"
#include "engine/common/device/BackendFacts.h"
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
    "arch gpu-architecture std maxrregcount ftz prec-div prec-sqrt fmad Xptxas ptxas-options diag-suppress "
    "rdc relocatable-device-code "
    "isystem include pre-include include-path define-macro gencode generate-code code gpu-code Xcompiler "
    "compiler-options Xlinker "
    "Xcudafe Xfatbin cudart x threads t Werror default-stream o output-file ccbin compiler-bindir";
/// These concern the host's code, linking, or other cards than the one that runs the kernel.
constexpr std::string_view irrelevant = "gencode=* generate-code=* code=* gpu-code=* cudart=* x=* threads=* "
                                        "t=* default-stream=* Werror=* Xcudafe=* Xfatbin=* c compile shared "
                                        "m64 L* l* pthread fPIC fopenmp forward-unknown-to-host-compiler "
                                        "extended-lambda allow-unsupported-compiler res-usage resource-usage "
                                        "Wno-deprecated-gpu-targets ptx cubin fatbin";
constexpr std::string_view harmlessToHost = "W* w O* g* m* std=* pthread fPIC fpic fopenmp fvisibility=* "
                                            "fno-* ffast-math funroll-loops fpermissive rdynamic";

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

/// Joins each option with a value that is the next word: "-DA", "-std=c++17".
std::vector<std::string> withValuesAttached(const std::vector<std::string>& words)
{
    std::vector<std::string> joined;
    for (std::size_t k = 0; k < words.size(); ++k) {
        std::string& word = joined.emplace_back(words[k]);
        const bool hasNext = k + 1 < words.size();
        if (hasNext && (word == "-D" || word == "-I" || word == "-U" || word == "-L" || word == "-l"))
            word += words[++k];
        else if (hasNext && isListed(word, takesValue) &&
                 (bareName(word) != "Werror" || !words[k + 1].starts_with('-')))
            word += '=' + words[++k];
    }
    return joined;
}

bool takePreprocessorOption(std::string word, CompilerOptions& options)
{
    if (isListed(word, "define-macro=*"))
        word = "-D" + word.substr(word.find('=') + 1);
    const std::size_t equals = std::min(word.find('='), word.size());
    if (word.starts_with("-D"))
        options.macros.emplace_back(word.substr(2, equals - 2),
                                    equals < word.size() ? word.substr(equals + 1) : "1");
    else if (word.starts_with("-I"))
        options.includeDirs.push_back(word.substr(2));
    else if (isListed(word, "isystem=* include-path=*"))
        options.includeDirs.push_back(word.substr(equals + 1));
    else
        return false;
    return true;
}

bool isCommandWord(const std::string& word)
{
    return !word.starts_with('-') && (word == "nvcc" || word.ends_with("/nvcc") || fileTypeOf(word) ||
                                      word.ends_with(".cpp") || word.ends_with(".o"));
}

/// Options that name a program or an output are refused, except in a whole command line that was pasted.
bool isIrrelevant(const std::string& word, bool isCommandLine)
{
    if (isListed(word, "Xcompiler=* compiler-options=*"))
        return std::ranges::all_of(splitWords(replaced(word.substr(word.find('=') + 1), ",", " ")),
                                   [](const std::string& inner) { return isListed(inner, harmlessToHost); });
    return (isListed(word, irrelevant) && word != "-load") || isCommandWord(word) ||
           (isCommandLine && isListed(word, "o=* output-file=* ccbin=* compiler-bindir=* Xlinker=*"));
}

} // namespace

CompilerOptions parseCompilerOptions(std::string_view text, const Place& place)
{
    CompilerOptions options;
    const std::vector<std::string> words = withValuesAttached(splitWords(text));
    const bool isCommandLine = std::ranges::any_of(words, isCommandWord);
    for (const std::string& word : words) {
        const std::string value = word.substr(word.find('=') + 1);
        if (takePreprocessorOption(word, options))
            continue;
        if (isListed(word, "arch=* gpu-architecture=*") && !value.starts_with("all"))
            options.architecture = value;
        else if (isListed(word, "include=* pre-include=*"))
            options.forcedIncludes.push_back(value);
        else if (isListed(word, "rdc=* relocatable-device-code=* dc device-c"))
            options.separateUnits = value != "false";
        else if (isHarmless(word) && word != "-Wno-deprecated-gpu-targets")
            options.others.push_back(word);
        else if (isIrrelevant(word, isCommandLine) || isListed(word, "arch=all*"))
            options.dropped.push_back(word);
        else
            fail(Cause::Usage,
                 concat("the compiler option '", word,
                        "' is not allowed: an experiment may pass only options that cannot start a program "
                        "or write a file"),
                 place);
    }
    return options;
}

CompilerOptions preprocessorOptions(const std::vector<std::string>& words)
{
    CompilerOptions options;
    for (const std::string& word : withValuesAttached(words)) {
        if (!takePreprocessorOption(word, options) && isListed(word, "std=c++17 std=c++20 cl-std=*") &&
            isHarmless(word))
            options.others.push_back(word);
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
