#include "engine/backends/cuda/runtime/CudaHeaders.h"

#include "engine/backends/cuda/facts/CudaIncludes.h"
#include "engine/backends/cuda/runtime/NvrtcApi.h"
#include "engine/common/base/Text.h"
#include "engine/common/source/Tokens.h"

#include <algorithm>
#include <filesystem>
#include <set>

namespace ks {
namespace {

namespace fs = std::filesystem;

/// What nvcc makes visible to every file, through the C library that its runtime's header includes.
constexpr std::pair<std::string_view, std::string_view> usualTypes[] = {
    {"int8_t", "signed char"},    {"uint8_t", "unsigned char"},
    {"int16_t", "short"},         {"uint16_t", "unsigned short"},
    {"int32_t", "int"},           {"uint32_t", "unsigned"},
    {"int64_t", "long long"},     {"uint64_t", "unsigned long long"},
    {"intptr_t", "long long"},    {"uintptr_t", "unsigned long long"},
    {"ssize_t", "long"},          {"uint", "unsigned"},
    {"ushort", "unsigned short"}, {"ulong", "unsigned long"}};

constexpr std::pair<std::string_view, std::string_view> usualMacros[] = {
    {"NULL", "0"},
    {"INFINITY", "__builtin_huge_valf()"},
    {"NAN", "__builtin_nanf(\"\")"},
    {"HUGE_VAL", "__builtin_huge_val()"},
    {"HUGE_VALF", "__builtin_huge_valf()"},
    {"FLT_MAX", "0x1.fffffep127f"},
    {"FLT_MIN", "0x1p-126f"},
    {"FLT_EPSILON", "0x1p-23f"},
    {"DBL_MAX", "0x1.fffffffffffffp1023"},
    {"DBL_MIN", "0x1p-1022"},
    {"DBL_EPSILON", "0x1p-52"},
    {"CHAR_BIT", "8"},
    {"SHRT_MAX", "32767"},
    {"USHRT_MAX", "65535"},
    {"UCHAR_MAX", "255"},
    {"INT_MAX", "2147483647"},
    {"INT_MIN", "(-2147483647 - 1)"},
    {"UINT_MAX", "4294967295U"},
    {"LLONG_MAX", "9223372036854775807LL"},
    {"ULLONG_MAX", "(~0ULL)"},
    {"INT32_MAX", "2147483647"},
    {"UINT32_MAX", "4294967295U"},
    {"INT64_MAX", "9223372036854775807LL"},
    {"UINT64_MAX", "(~0ULL)"},
    {"RAND_MAX", "2147483647"},
    {"M_PI", "3.141592653589793"},
    {"M_PI_2", "1.5707963267948966"},
    {"M_E", "2.718281828459045"},
    {"M_LN2", "0.6931471805599453"},
    {"M_LOG2E", "1.4426950408889634"},
    {"M_SQRT2", "1.4142135623730951"},
    {"M_SQRT1_2", "0.7071067811865476"},
    {"M_2_SQRTPI", "1.1283791670955126"}};

/// Names of std:: that device code uses: the header of libcu++ that has them, or none for NVRTC's own.
constexpr std::pair<std::string_view, std::string_view> standardNames[] = {
    {"", "size_t ptrdiff_t min max abs fabs sqrt exp log pow sin cos tan tanh floor ceil fma fmin fmax isnan "
         "isinf printf memcpy memset"},
    {"limits", "numeric_limits"},
    {"type_traits", "is_same is_same_v enable_if enable_if_t conditional conditional_t integral_constant "
                    "bool_constant true_type false_type "
                    "is_integral is_integral_v is_floating_point is_floating_point_v is_signed is_signed_v "
                    "remove_cv_t remove_const_t decay_t"},
    {"utility", "move forward swap pair declval index_sequence make_index_sequence"},
    {"array", "array"}};

/// The names that the source gives a meaning of its own.
std::set<std::string_view> definedNames(const std::vector<Token>& tokens)
{
    std::set<std::string_view> names;
    bool inTypedef = false;
    for (std::size_t k = 0; k < tokens.size(); ++k) {
        const Directive directive = directiveOf(tokens[k]);
        if (directive.name == "define")
            names.insert(directive.rest.substr(0, directive.rest.find_first_of(" \t(")));
        else if (k > 1 && ((inTypedef && tokens[k].text == ";") ||
                           (tokens[k].text == "=" && tokens[k - 2].text == "using")))
            names.insert(tokens[k - 1].text);
        inTypedef = tokens[k].text == "typedef" || (inTypedef && tokens[k].text != ";");
    }
    return names;
}

/// Only what the source mentions, since each line costs time and may clash with the user's own.
std::string preludeFor(std::string_view source, bool hasLibrary)
{
    const std::set<std::string_view> defined = definedNames(tokenize(source));
    std::string prelude = "namespace std {}\n";
    for (const auto& [name, type] : usualTypes) {
        if (mentions(source, name) && !defined.contains(name))
            prelude += concat("typedef ", type, ' ', name, "; namespace std { using ::", name, "; }\n");
    }
    for (const auto& [header, names] : standardNames) {
        for (const std::string& name : split(names, ' ')) {
            if (!mentions(source, "std::" + name) || (!header.empty() && !hasLibrary))
                continue;
            prelude += header.empty() ? "" : concat("#include <cuda/std/", header, ">\n");
            prelude +=
                concat("namespace std { using ", header.empty() ? "::" : "::cuda::std::", name, "; }\n");
        }
    }
    if (hasLibrary && (mentions(source, "half") || mentions(source, "__half")) &&
        !contains(source, "cuda_fp16.h") && contains(source, "cublas"))
        prelude += "#include <cuda_fp16.h>\n";
    if (hasLibrary && contains(source, "bfloat16") && !contains(source, "cuda_bf16.h") &&
        contains(source, "cublas"))
        prelude += "#include <cuda_bf16.h>\n";
    for (const auto& [name, value] : usualMacros) {
        if (mentions(source, name) && !defined.contains(name))
            prelude += concat("#ifndef ", name, "\n#define ", name, ' ', value, "\n#endif\n");
    }
    return prelude;
}

/// CUB's umbrella header also holds host code; cub::BlockReduce lives in cub/block/block_reduce.cuh.
std::string cubStandIn(std::string_view source)
{
    std::string text = "#include <cub/thread/thread_operators.cuh>\n#include <cub/util_ptx.cuh>\n";
    for (const char* part : {"Reduce", "Scan", "Load", "Store", "Exchange", "Histogram", "Discontinuity",
                             "Shuffle", "RadixSort", "MergeSort", "AdjacentDifference"}) {
        const std::string file =
            replaced(replaced(lowered(part), "sort", "_sort"), "difference", "_difference");
        for (const char* level : {"Block", "Warp"}) {
            if (mentions(source, concat(level, part)))
                text += concat("#include <cub/", lowered(level), '/', lowered(level), '_', file, ".cuh>\n");
        }
    }
    return text;
}

} // namespace

std::vector<std::string> cudaIncludeDirs()
{
    std::vector<std::string> roots = cudaToolkitRoots();
    roots.insert(roots.begin(), fs::weakly_canonical(nvrtc().path).parent_path().parent_path());
    roots.emplace_back("/usr");
    for (const std::string& root : roots) {
        for (const std::string& folder : {root + "/include", root + "/targets/x86_64-linux/include"}) {
            if (fs::exists(folder + "/cuda_fp16.h"))
                return {folder, folder + "/cccl"};
        }
    }
    return {};
}

std::map<std::string, std::string> standInHeaders(const Program& program)
{
    const std::string_view source = asText(program.content);
    const std::vector<std::string> folders = cudaIncludeDirs();
    const auto installed = [&](const std::string& name) {
        return std::ranges::any_of(
            folders, [&](const std::string& folder) { return fs::exists(fs::path(folder) / name); });
    };
    std::map<std::string, std::string> headers = {
        {preludeName, preludeFor(source, installed("cuda/std/limits"))}};
    for (const std::string& name : program.includes) {
        if (name == "cub/cub.cuh" && installed(name))
            headers[name] = cubStandIn(source);
        else if (isHostHeader(name) || (program.hasHostCode && !isDeviceHeader(name)))
            headers[name] = "";
    }
    return headers;
}

} // namespace ks
