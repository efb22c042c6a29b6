#include "engine/client/syntax/Prelude.h"

#include "engine/common/base/Text.h"
#include "engine/common/source/Tokens.h"

namespace ks::syntax {
namespace {

constexpr std::string_view openClBasics = R"(
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
#pragma OPENCL EXTENSION __cl_clang_variadic_functions : enable
typedef unsigned char uchar; typedef unsigned short ushort; typedef unsigned int uint; typedef unsigned long ulong;
typedef ulong size_t, uintptr_t; typedef long ptrdiff_t, intptr_t; typedef uint cl_mem_fence_flags;
typedef enum { memory_order_relaxed, memory_order_acquire, memory_order_release, memory_order_acq_rel,
               memory_order_seq_cst } memory_order;
typedef enum { memory_scope_work_item, memory_scope_work_group, memory_scope_device,
               memory_scope_all_svm_devices, memory_scope_sub_group } memory_scope;
#define CL_VERSION_1_1 110
#define CL_VERSION_1_2 120
#define CL_VERSION_2_0 200
#define __OPENCL_VERSION__ 300
#define NULL 0
int printf(__constant const char*, ...);
)";

constexpr std::string_view cudaBasics = R"(
#define __CUDACC__ 1
#define __CUDA_ARCH__ 900
#define __global__
#define __device__
#define __host__
#define __constant__
#define __managed__
#define __shared__
#define __grid_constant__
#define __forceinline__ inline
#define __noinline__
#define __launch_bounds__(...)
#define __cluster_dims__(...)
#define __align__(n) __attribute__((aligned(n)))
#define NULL 0
#define assert(...) ((void)0)
typedef unsigned char uchar, uint8_t; typedef unsigned short ushort, uint16_t; typedef unsigned uint, uint32_t;
typedef unsigned long ulong, size_t, uint64_t, uintptr_t; typedef long ptrdiff_t, int64_t, intptr_t;
typedef signed char int8_t; typedef short int16_t; typedef int int32_t;
typedef unsigned long long cudaTextureObject_t, cudaSurfaceObject_t, CUtexObject, CUsurfObject;
struct dim3 { unsigned x, y, z; dim3(unsigned = 1, unsigned = 1, unsigned = 1); };
struct cudaPitchedPtr { void* ptr; size_t pitch, xsize, ysize; }; struct cudaExtent { size_t width, height, depth; };
extern const dim3 threadIdx, blockIdx, blockDim, gridDim;
const int warpSize = 32;
template <class A, class B> auto min(A a, B b) -> decltype(a + b);
template <class A, class B> auto max(A a, B b) -> decltype(a + b);
namespace std { using ::min; using ::max; using ::size_t; using ::int64_t; using ::uint32_t; using ::int32_t; }
)";

constexpr std::string_view halfTypes = R"(
typedef _Float16 __half, half, __nv_bfloat16, nv_bfloat16;
struct __half2 { half x, y; }; typedef __half2 half2, __nv_bfloat162, nv_bfloat162;
)";

constexpr std::string_view cooperativeGroups = R"(
namespace cooperative_groups {
struct thread_group { unsigned thread_rank() const, size() const, num_threads() const; void sync() const; };
struct thread_block : thread_group { dim3 group_index() const, thread_index() const, group_dim() const; };
struct grid_group : thread_group {};
struct coalesced_group : thread_group {};
template <unsigned N, class = void> struct thread_block_tile : thread_group {
    unsigned meta_group_rank() const, meta_group_size() const;
};
template <class> struct plus {}; template <class> struct greater {}; template <class> struct less {};
thread_block this_thread_block(); grid_group this_grid(); coalesced_group coalesced_threads();
template <unsigned N, class G> thread_block_tile<N> tiled_partition(G);
template <class G> thread_group tiled_partition(G, unsigned);
template <class G> void sync(G);
template <class G, class T, class F> T reduce(G, T, F);
}
)";

constexpr std::string_view warpMatrices = R"(
namespace nvcuda { namespace wmma {
struct matrix_a; struct matrix_b; struct accumulator; struct row_major; struct col_major;
enum layout_t { mem_row_major, mem_col_major };
template <class, int, int, int, class T, class = void> struct fragment { T x[8]; int num_elements; };
template <class... A> void load_matrix_sync(A...); template <class... A> void store_matrix_sync(A...);
template <class... A> void fill_fragment(A...); template <class... A> void mma_sync(A...);
} }
)";

constexpr std::string_view tensorAccessors = R"(
namespace at {
struct RestrictPtrTraits; struct DefaultPtrTraits; typedef _Float16 Half, BFloat16;
template <class T, size_t N, class = void, class = void> struct PackedTensorAccessor32 {
    PackedTensorAccessor32<T, N - 1> operator[](long) const; int size(int) const;
};
template <class T, class P, class I> struct PackedTensorAccessor32<T, 1, P, I> { T& operator[](long) const; int size(int) const; };
template <class T, size_t N, class = void, class = void> using PackedTensorAccessor64 = PackedTensorAccessor32<T, N>;
template <class T, size_t N, class = void, class = void> using PackedTensorAccessor = PackedTensorAccessor32<T, N>;
}
namespace torch { using namespace at; } namespace c10 { using namespace at; }
)";

constexpr std::string_view cudaFunctions = R"(
/// Waits until every thread of the block is here, and makes their writes visible.
void __syncthreads();
/// Waits for those lanes of the warp.
void __syncwarp(unsigned mask = 0xffffffff);
int __syncthreads_count(int predicate); int __syncthreads_and(int predicate); int __syncthreads_or(int predicate);
void __threadfence(); void __threadfence_block(); void __threadfence_system();
/// A bit for each lane whose predicate is not 0.
unsigned __ballot_sync(unsigned mask, int predicate);
int __all_sync(unsigned mask, int predicate); int __any_sync(unsigned mask, int predicate); unsigned __activemask();
/// The value of that lane.
template <class T> T __shfl_sync(unsigned mask, T value, int lane, int width = 32);
/// The value of the lane that is `delta` lower.
template <class T> T __shfl_up_sync(unsigned mask, T value, unsigned delta, int width = 32);
/// The value of the lane that is `delta` higher.
template <class T> T __shfl_down_sync(unsigned mask, T value, unsigned delta, int width = 32);
/// The value of the lane whose number differs in those bits.
template <class T> T __shfl_xor_sync(unsigned mask, T value, int bits, int width = 32);
/// Stores the value if the old one equals `compare`, and gives the old one.
template <class T, class V> T atomicCAS(T* address, V compare, V value);
/// Reads through the read-only cache.
template <class T> T __ldg(const T* address);
template <class T> T abs(T x);
int __popc(unsigned x); int __popcll(unsigned long long x); int __clz(int x); int __ffs(int x); unsigned __brev(unsigned x);
int __float_as_int(float x); unsigned __float_as_uint(float x); float __int_as_float(int x); float __uint_as_float(unsigned x);
half __float2half(float x); float __half2float(half x); nv_bfloat16 __float2bfloat16(float x); float __bfloat162float(nv_bfloat16 x);
float __expf(float x); float __logf(float x); float __sinf(float x); float __cosf(float x); float __saturatef(float x);
float __powf(float x, float y); float __fdividef(float x, float y);
float fmaf(float x, float y, float z); double fma(double x, double y, double z);
void sincosf(float x, float* sine, float* cosine); bool isnan(double x); bool isinf(double x); bool isfinite(double x);
long long clock64(); int printf(const char* format, ...);
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
)";

constexpr const char* scalarNames[] = {"char", "uchar", "short", "ushort", "int",   "uint",
                                       "long", "ulong", "half",  "float",  "double"};

std::string openClPrelude(const Words& words)
{
    std::string text(openClBasics);
    for (const char* scalar : scalarNames) {
        for (const std::string_view width : {"", "2", "3", "4", "8", "16"}) {
            const std::string type = concat(scalar, width);
            if (!width.empty())
                text += concat("typedef ", scalar, ' ', type, " __attribute__((ext_vector_type(", width,
                               ")));\n");
            if (words.contains("as_" + type))
                text += concat("#define as_", type, "(x) __builtin_astype((x), ", type, ")\n");
        }
    }
    for (const std::string& word : words) {
        // A sampler's flags are one value of each kind, which clang checks.
        if (word.starts_with("CLK_"))
            text += concat("#define ", word, word.starts_with("CLK_FILTER") ? " 16\n" : " 0\n");
    }
    return text;
}

std::string cudaPrelude(const Words& words)
{
    std::string text = concat(cudaBasics, halfTypes);
    for (const std::string_view scalar : scalarNames) {
        for (std::size_t width = 1; width <= 4 && scalar != "half"; ++width) {
            const std::string type = concat(scalar, width);
            if (words.contains(type) || words.contains("make_" + type))
                text += concat("struct ",
                               width % 2 == 0 ? concat("alignas(", width, " * sizeof(", scalar,
                                                       ") > 16 ? 16 : ", width, " * sizeof(", scalar, ")) ")
                                              : "",
                               type, " { ", scalar, ' ', std::string_view("x,y,z,w", 2 * width - 1),
                               "; }; template <class... A> ", type, " make_", type, "(A...);\n");
        }
    }
    for (const char* fetch : {"tex1Dfetch", "tex1D", "tex2D", "tex3D"}) {
        if (words.contains(fetch))
            text += concat("template <class T = float, class... A> T ", fetch, "(A...);\n");
    }
    text += words.contains("cooperative_groups") ? cooperativeGroups : "";
    text += words.contains("torch") || words.contains("ATen") ? tensorAccessors : "";
    text += words.contains("wmma") ? warpMatrices : "";
    return text;
}

void addWords(std::string_view text, Words& words)
{
    for (std::size_t at = 0; at < text.size(); ++at) {
        const std::size_t begin = at;
        while (at < text.size() && isWordCharacter(text[at]))
            ++at;
        if (at > begin && !isDigit(text[begin]) && !words.contains(text.substr(begin, at - begin)))
            words.emplace(text.substr(begin, at - begin));
    }
}

} // namespace

Words wordsOf(const SourceSet& sources)
{
    Words words;
    for (const auto& [path, text] : sources.files)
        addWords(text, words);
    for (const auto& [name, value] : sources.macros)
        addWords(value, words);
    return words;
}

std::string editorPrelude()
{
    Words all = {"tex1Dfetch", "tex1D", "tex2D", "tex3D", "cooperative_groups", "torch", "wmma"};
    for (const char* scalar : scalarNames) {
        for (int width = 1; width <= 4; ++width)
            all.insert(concat(scalar, width));
    }
    std::string text = concat(cudaPrelude(all), cudaFunctions);
    for (const std::string& name : splitWords("Add Sub Exch Min Max Inc Dec And Or Xor"))
        text += concat("/// Gives the old value.\ntemplate <class T, class V> T atomic", name,
                       "(T* address, V value);\n");
    const auto declare = [&](std::string_view names, std::string_view parameters) {
        for (const std::string& name : splitWords(names))
            text += concat("float ", name, "f(", replaced(std::string(parameters), "T", "float"),
                           "); double ", name, '(', replaced(std::string(parameters), "T", "double"), ");\n");
    };
    declare("acos asin atan cbrt ceil cos cosh erf erfc exp exp2 expm1 fabs floor log log10 log1p log2 rint "
            "round "
            "rsqrt sin sinh sqrt tan tanh trunc",
            "T x");
    declare("atan2 copysign fmax fmin fmod hypot pow", "T x, T y");
    return text;
}

std::string preludeFor(SourceSet::Language language, const Words& words)
{
    return language == SourceSet::Language::C ? openClPrelude(words) : cudaPrelude(words);
}

} // namespace ks::syntax
