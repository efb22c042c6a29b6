#include "engine/backends/cuda/runtime/CudaPrelude.h"

#include "engine/backends/cuda/facts/UsualNames.h"
#include "engine/common/base/Text.h"
#include "engine/common/source/Tokens.h"

#include <algorithm>
#include <set>

namespace ks {
namespace {

// clang-format off

/// Names of std:: that device code uses: the header of libcu++ that has them, or none for NVRTC's own.
constexpr std::pair<std::string_view, std::string_view> standardNames[] = {
    {"", "size_t ptrdiff_t min max abs fabs sqrt cbrt exp exp2 expm1 log log2 log10 log1p pow hypot sin cos tan asin acos atan "
         "atan2 sinh cosh tanh asinh acosh atanh erf erfc tgamma lgamma floor ceil trunc round rint nearbyint lround fmod "
         "remainder modf frexp ldexp copysign fma fmin fmax fdim isnan isinf isfinite signbit sqrtf expf logf powf fabsf "
         "printf memcpy memset malloc free"},
    {"limits", "numeric_limits"},
    {"cstddef", "byte nullptr_t"},
    {"type_traits", "is_same is_same_v enable_if enable_if_t conditional conditional_t integral_constant bool_constant true_type "
                    "false_type is_integral is_integral_v is_floating_point is_floating_point_v is_signed is_signed_v is_unsigned "
                    "is_unsigned_v is_arithmetic is_arithmetic_v is_pointer is_pointer_v is_const is_const_v is_base_of is_base_of_v "
                    "is_convertible is_convertible_v remove_cv remove_cv_t remove_const remove_const_t remove_pointer remove_pointer_t "
                    "remove_reference remove_reference_t make_signed make_signed_t make_unsigned make_unsigned_t common_type "
                    "common_type_t underlying_type underlying_type_t decay decay_t void_t"},
    {"utility", "move forward swap exchange pair make_pair declval integer_sequence index_sequence make_index_sequence"},
    {"array", "array"},
    {"tuple", "tuple make_tuple tie get tuple_size tuple_element"},
    {"complex", "complex real imag conj norm arg polar"},
    {"functional", "plus minus multiplies less greater equal_to"},
    {"bit", "bit_cast popcount countl_zero countr_zero"}};
// clang-format on

/// The toolkit's headers that nvcc's users get through others, by the start of the names that they declare.
constexpr std::pair<std::string_view, std::string_view> impliedHeaders[] = {
    {"cuda_fp16.h", "__half __float2half"},
    {"cuda_bf16.h", "__nv_bfloat16 nv_bfloat16"},
    {"cuda_fp8.h", "__nv_fp8"},
    {"cuComplex.h", "cuComplex cuFloatComplex cuDoubleComplex "},
    {"cuda_device_runtime_api.h",
     "cudaGrid cudaTrigger cudaError cudaStream cudaPitchedPtr cudaExtent cudaSuccess "
     "cudaGetLastError cudaMem"}};

struct CodeNames {
    std::set<std::string_view> used;
    std::set<std::string_view> defined;  ///< Those to which the code gives a meaning of its own.
    std::set<std::string_view> standard; ///< Those that follow "std::".

    explicit CodeNames(const std::vector<Token>& tokens) { add(tokens); }

    void add(const std::vector<Token>& tokens)
    {
        bool inTypedef = false;
        for (std::size_t k = 0; k < tokens.size(); ++k) {
            const auto before = [&](std::size_t steps) { return k >= steps ? tokens[k - steps].text : ""; };
            if (const Directive directive = directiveOf(tokens[k]); directive.name == "define") {
                defined.insert(directive.rest.substr(0, directive.rest.find_first_of(" \t(")));
                add(tokenize(directive.rest));
            } else if (tokens[k].kind == Token::Kind::Word) {
                used.insert(tokens[k].text);
                if (before(1) == ":" && before(3) == "std" && before(6) != "cuda")
                    standard.insert(tokens[k].text);
            } else if ((inTypedef && tokens[k].text == ";") ||
                       (tokens[k].text == "=" && before(2) == "using")) {
                defined.insert(before(1));
            }
            inTypedef = tokens[k].text == "typedef" || (inTypedef && tokens[k].text != ";");
        }
    }

    bool lacks(std::string_view name) const { return used.contains(name) && !defined.contains(name); }
    bool lacksAnyStarting(std::string_view start) const
    {
        const auto first = used.lower_bound(start);
        return first != used.end() && first->starts_with(start) && !defined.contains(*first);
    }
};

std::string standardLibraryFor(const CodeNames& names, bool usesNamespace, bool hasToolkit)
{
    std::string text;
    for (const auto& [header, declared] : standardNames) {
        for (const std::string& name : split(declared, ' ')) {
            // Under `using namespace std`, a short name is more likely the user's own.
            const bool isUsed = names.standard.contains(name) || (usesNamespace && !header.empty() &&
                                                                  contains(name, "_") && names.lacks(name));
            if (isUsed && header.empty())
                text += concat("namespace std { using ::", name, "; }\n");
            else if (isUsed && hasToolkit)
                text += concat("#include <cuda/std/", header, ">\nnamespace std { using ::cuda::std::", name,
                               "; }\n");
        }
    }
    if (hasToolkit && names.standard.contains("complex"))
        text +=
            "namespace std { using ::cuda::std::abs; using ::cuda::std::exp; using ::cuda::std::sqrt; }\n";
    if (names.standard.contains("clamp"))
        text += "namespace std { template <class T> constexpr __device__ const T& clamp(const T& v, const T& "
                "low, "
                "const T& high) { return v < low ? low : high < v ? high : v; } }\n";
    return text;
}

} // namespace

std::string cudaPreludeFor(std::string_view code, bool hasToolkit)
{
    const CodeNames names(tokenize(code));
    std::string prelude = "namespace std {}\n";
    for (const auto& [name, type] : usualTypes) {
        if (names.lacks(name))
            prelude += concat("typedef ", type, ' ', name, "; namespace std { using ::", name, "; }\n");
    }
    prelude += standardLibraryFor(names, contains(code, "using namespace std"), hasToolkit);
    for (const auto& [header, starts] : impliedHeaders) {
        const bool viaCublas = header == "cuda_fp16.h" && names.lacks("half") && contains(code, "cublas");
        if (hasToolkit &&
            (viaCublas || std::ranges::any_of(split(starts, ' '), [&](const std::string& start) {
                 return names.lacksAnyStarting(start);
             })))
            prelude += concat("#include <", header, ">\n");
    }
    for (const auto& [name, value] : usualMacros) {
        if (names.used.contains(name) && (!names.defined.contains(name) || name == "NULL"))
            prelude += concat("#ifndef ", name, "\n#define ", name, ' ', value, "\n#endif\n");
    }
    return prelude;
}

} // namespace ks
