#include "engine/backends/cuda/runtime/LibraryStandIns.h"

#include "engine/common/base/Text.h"
#include "engine/common/source/Tokens.h"

namespace ks {
namespace {

constexpr std::string_view torchBasics = R"(
#define C10_HOST_DEVICE __host__ __device__
#define C10_DEVICE __device__
#define C10_HOST __host__
#define C10_WARP_SIZE 32
#define C10_LAUNCH_BOUNDS_1(threads) __launch_bounds__(threads)
#define C10_LAUNCH_BOUNDS_2(threads, blocks) __launch_bounds__(threads, blocks)
#define CUDA_KERNEL_ASSERT(condition) assert(condition)
namespace c10 {}
namespace at {
using namespace c10;
template <class T> struct DefaultPtrTraits { typedef T* PtrType; };
template <class T> struct RestrictPtrTraits { typedef T* __restrict__ PtrType; };
template <class T, bool> struct AccumulateType { typedef T type; };
template <class T, bool onCuda> using acc_type = typename AccumulateType<T, onCuda>::type;
template <class T> using opmath_type = acc_type<T, true>;

template <class T, size_t N, template <class> class Traits = DefaultPtrTraits, class Index = long long>
struct TensorAccessor {
    typename Traits<T>::PtrType start;
    const Index *extents, *steps;
    __device__ Index size(Index axis) const { return extents[axis]; }
    __device__ Index stride(Index axis) const { return steps[axis]; }
    __device__ T* data() const { return start; }
    __device__ decltype(auto) operator[](Index index) const
    {
        if constexpr (N == 1)
            return (start[index * steps[0]]);
        else
            return TensorAccessor<T, N - 1, Traits, Index>{start + index * steps[0], extents + 1, steps + 1};
    }
};
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits, class Index = long long>
struct GenericPackedTensorAccessor {
    typename Traits<T>::PtrType data_;
    Index sizes_[N], strides_[N];
    __device__ Index size(Index axis) const { return sizes_[axis]; }
    __device__ Index stride(Index axis) const { return strides_[axis]; }
    __device__ T* data() const { return data_; }
    __device__ decltype(auto) operator[](Index index) const
    {
        return TensorAccessor<T, N, Traits, Index>{data_, sizes_, strides_}[index];
    }
};
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits>
using PackedTensorAccessor32 = GenericPackedTensorAccessor<T, N, Traits, int>;
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits>
using PackedTensorAccessor64 = GenericPackedTensorAccessor<T, N, Traits, long long>;
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits, class Index = long long>
using PackedTensorAccessor = GenericPackedTensorAccessor<T, N, Traits, Index>;
}
namespace torch { using namespace at; }
template <class T, class U> __device__ T gpuAtomicAdd(T* address, U value) { return atomicAdd(address, T(value)); }
template <class T, class U> __device__ void gpuAtomicAddNoReturn(T* address, U value) { atomicAdd(address, T(value)); }
)";

/// As in PyTorch, arithmetic on two of them is done in float and rounded back.
std::string torchFloat16(std::string_view name, std::string_view stored, std::string_view header)
{
    std::string text = concat("#include <", header, ">\nnamespace c10 {\nstruct @ {\n", stored, R"( ks_number;
    @() = default;
    __device__ @(float value) : ks_number(value) {}
    __device__ @(decltype(ks_number) value) : ks_number(value) {}
    __device__ operator float() const { return float(ks_number); }
    __device__ operator decltype(ks_number)() const { return ks_number; }
};
)");
    for (const char sign : {'+', '-', '*', '/'}) {
        text += concat("inline __device__ @ operator", sign, "(@ a, @ b) { return float(a) ", sign,
                       " float(b); }\n", "inline __device__ @& operator", sign,
                       "=(@& a, @ b) { return a = a ", sign, " b; }\n");
        for (const std::string_view other : {"float", "double", "int", "long long"}) {
            const std::string_view result = other == "float" || other == "double" ? other : "@";
            text += concat("inline __device__ ", result, " operator", sign, "(@ a, ", other,
                           " b) { return float(a) ", sign, " b; }\n", "inline __device__ ", result,
                           " operator", sign, '(', other, " a, @ b) { return a ", sign, " float(b); }\n");
        }
    }
    return replaced(
        text + "}\nnamespace at { template <> struct AccumulateType<@, true> { typedef float type; }; }\n",
        "@", name);
}

} // namespace

std::string torchStandIn(std::string_view code)
{
    std::string text(torchBasics);
    // Extensions often define this one themselves.
    if (!contains(code, "define CUDA_KERNEL_LOOP"))
        text += "#define CUDA_KERNEL_LOOP(i, n) for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < (n); "
                "i += blockDim.x * gridDim.x)\n";
    if (mentions(code, "Half") || mentions(code, "half"))
        text += torchFloat16("Half", "__half", "cuda_fp16.h");
    if (mentions(code, "BFloat16"))
        text += torchFloat16("BFloat16", "__nv_bfloat16", "cuda_bf16.h");
    return text;
}

std::string thrustStandIn(std::string_view code)
{
    std::string text = "namespace thrust {}\n";
    for (const auto& [header, names] :
         {std::pair("complex", "complex abs arg norm conj polar exp log sqrt pow sin cos tan sinh cosh tanh"),
          {"utility", "pair make_pair swap"},
          {"tuple", "tuple make_tuple tie get"}}) {
        const std::vector<std::string> declared = split(names, ' ');
        if (!mentions(code, declared[0]) && !mentions(code, "thrust::swap"))
            continue;
        text += concat("#include <cuda/std/", header, ">\n");
        for (const std::string& name : declared)
            text += concat("namespace thrust { using ::cuda::std::", name, "; }\n");
    }
    return text + "namespace thrust { using ::min; using ::max; }\n";
}

/// cub::BlockReduce lives in cub/block/block_reduce.cuh.
std::string cubStandIn(std::string_view code)
{
    std::string text = "#include <cub/thread/thread_operators.cuh>\n#include <cub/util_ptx.cuh>\n";
    for (const char* part : {"Reduce", "Scan", "Load", "Store", "Exchange", "Histogram", "Discontinuity",
                             "Shuffle", "RadixSort", "MergeSort", "AdjacentDifference"}) {
        const std::string file =
            replaced(replaced(lowered(part), "sort", "_sort"), "difference", "_difference");
        for (const char* level : {"Block", "Warp"}) {
            if (mentions(code, concat(level, part)))
                text += concat("#include <cub/", lowered(level), '/', lowered(level), '_', file, ".cuh>\n");
        }
    }
    return text;
}

} // namespace ks
