// CUDA counts in its PTX, and traces with C++ for the probes of Probes.h. Every name starts with ks_, since
// the user's -D may define any other.
#include "engine/backends/cuda/frontend/ptx/PtxCounters.h"
#include "engine/client/machines/Machine.h"
#include "engine/common/base/Text.h"

namespace ks::backends::cuda {
namespace {

constexpr std::string_view cudaTracingBasics = R"(
typedef unsigned long long ks_word;
struct ks_item { ks_word* ks_log; ks_word ks_group, ks_local; };
__device__ ks_word* ks_current_log;
#define KS_FUNCTION static __device__ __noinline__
#define KS_IN_LOG
#define KS_IN_REGISTERS
#define KS_INCREMENT(p) atomicAdd((unsigned*)(p), 1u)
)";

/// The compiler knows each value's type where libclang does not, as in a template, and tags it: with 1 plus
/// its Scalar, or that of its member x, or with KS_POINTER_TAG.
constexpr std::string_view cudaTracingProbes = R"(
struct __half; struct __nv_bfloat16;
template <class ks_T> __device__ constexpr unsigned ks_tag(const volatile ks_T*, ...) { return 0; }
template <class ks_T> __device__ constexpr unsigned ks_tag(ks_T* const volatile*, int) { return KS_POINTER_TAG; }
#define KS_TAG(type, tag) __device__ constexpr unsigned ks_tag(const volatile type*, int) { return tag; }
KS_TAG(bool, 1) KS_TAG(char, 2) KS_TAG(signed char, 2) KS_TAG(unsigned char, 3) KS_TAG(short, 4)
KS_TAG(unsigned short, 5) KS_TAG(int, 6) KS_TAG(unsigned, 7) KS_TAG(long, 8) KS_TAG(long long, 8)
KS_TAG(unsigned long, 9) KS_TAG(unsigned long long, 9) KS_TAG(__half, 10) KS_TAG(__nv_bfloat16, 11)
KS_TAG(float, 12) KS_TAG(double, 13)
template <class ks_T, class ks_X = decltype(ks_T::x)> __device__ constexpr unsigned ks_tag(const volatile ks_T*, long)
{ return ks_tag((ks_X*)nullptr, 0); }

static __device__ __forceinline__ ks_item ks_this()
{
    return {ks_current_log, blockIdx.x + (ks_word)gridDim.x * (blockIdx.y + (ks_word)gridDim.y * blockIdx.z),
            threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)};
}
#define KS_CALL static __host__ __device__ __forceinline__
#ifdef __CUDA_ARCH__
#define KS_IF_WATCHED(...) const ks_item ks_ = ks_this(); if (ks_is_watched(ks_.ks_log, ks_.ks_group)) { __VA_ARGS__; }
#else
#define KS_IF_WATCHED(...)
#endif
KS_CALL void ks_step(unsigned ks_n) { KS_IF_WATCHED(ks_record(ks_, ks_n, 0, 0)) }
KS_CALL void ks_written(unsigned ks_n, int ks_x, int ks_y, int ks_z) { KS_IF_WATCHED(ks_pixel(ks_, ks_n, ks_x, ks_y, ks_z)) }
KS_CALL void ks_declare(unsigned ks_n, const volatile void* ks_p, ks_word ks_size)
{ KS_IF_WATCHED(ks_array(ks_, ks_n, (ks_word)ks_p, ks_size)) }
template <class ks_T> KS_CALL const volatile char* ks_bytes(ks_T& ks_v)
{ return (const volatile char*)&ks_v; }
template <class ks_T> KS_CALL void ks_note(unsigned ks_n, ks_T& ks_v)
{ KS_IF_WATCHED(ks_value(ks_, ks_n, ks_tag((ks_T*)nullptr, 0), (const unsigned char*)ks_bytes(ks_v), sizeof(ks_T))) }
template <class ks_T> KS_CALL ks_T&& ks_given(unsigned ks_n, ks_T&& ks_v)
{ ks_note(ks_n, ks_v); return static_cast<ks_T&&>(ks_v); }
template <class ks_T> KS_CALL ks_T* ks_pointer(unsigned ks_n, unsigned ks_stores, ks_T* ks_p)
{
    KS_IF_WATCHED(const void* ks_q = (const void*)ks_p;
                  if (ks_access(ks_, ks_n, __isGlobal(ks_q) && !__isConstant(ks_q) ? 0 : __isShared(ks_q) ? 1 : 2, ks_stores, (ks_word)ks_q, sizeof(ks_T)))
                      return (ks_T*)(ks_.ks_log + KS_SPARE))
    return ks_p;
}
template <class ks_T> struct ks_plain { typedef ks_T ks_type; };
template <class ks_T> struct ks_plain<ks_T&> { typedef ks_T ks_type; };
template <class ks_T> KS_CALL ks_T&& ks_at(unsigned ks_n, unsigned ks_stores, ks_T&& ks_v)
{ return static_cast<ks_T&&>(*ks_pointer(ks_n, ks_stores, (typename ks_plain<ks_T>::ks_type*)ks_bytes(ks_v))); }
template <class ks_T> struct ks_assigned {
    unsigned ks_n; ks_T&& ks_v;
    __host__ __device__ __forceinline__ ks_T&& ks_get() { return static_cast<ks_T&&>(ks_v); }
    __host__ __device__ __forceinline__ ~ks_assigned() { ks_note(ks_n, ks_v); }
};
template <class ks_T> KS_CALL ks_assigned<ks_T> ks_target(unsigned ks_n, ks_T&& ks_v)
{ return {ks_n, static_cast<ks_T&&>(ks_v)}; }
struct ks_frame { unsigned ks_n; __host__ __device__ __forceinline__ ~ks_frame() { ks_step(ks_n); } };
#define KS_ENTER(n, leave) ks_frame ks_leaving{leave}; ks_step(n)
#define KS_LEAVE(n)
#define KS_RETURN(n, leave, e) ks_given(n, e)
#define KS_STEP(n) ks_step(n)
#define KS_VALUE(n, e) ks_given(n, e)
#define KS_NOTE(n, v) ks_note(n, v)
#define KS_ASSIGN(n, e) e
#define KS_PIXEL(n, x, y, z) ks_written(n, x, y, z)
#define KS_POSTFIX(n, sign, e) e
#define KS_TARGET(n, e) ks_target(n, e).ks_get()
#define KS_ARRAY(n, p, size) ks_declare(n, p, size)
#define KS_AT(n, space, stores, offset, size, e) ks_at(n, stores, e)
#define KS_POINTER(n, space, stores, offset, size, p) ks_pointer(n, stores, p)
)";

std::string parsingPreamble(const BuiltProgram& built, const Compiler&)
{
    const std::string number = built.architecture.substr(built.architecture.find('_') + 1);
    return concat(built.program.useNvcc ? "" : "#define __CUDACC_RTC__ 1\n",
                  "#undef __CUDA_ARCH__\n#define __CUDA_ARCH__ ",
                  10 * parseInteger(number.substr(0, number.find_first_not_of("0123456789"))).value_or(90),
                  '\n');
}

std::unique_ptr<Counters> counters(const BuiltProgram& built, const std::vector<Kernel>& kernels,
                                   const std::vector<LaunchResult>& launches, const Compiler& compiler)
{
    const std::string ptx = built.program.form == Program::Form::Precompiled
                                ? std::string(asText(built.program.content))
                                : compiler.machine()
                                      .call(ListCode{compiler.site(), built.key, true}, {compiler.stop()})
                                      .at(0)
                                      .text;
    if (!contains(ptx, ".entry") || contains(ptx, std::string_view("\0", 1)))
        fail(Cause::Usage, "there is no PTX for it, only machine code");
    return ptxCounters(ptx, built, kernels, launches);
}

void addTracing(Program& program, const std::string& recorder, std::size_t buffers, std::uint64_t groupSize)
{
    std::string parameters, notes;
    for (std::size_t k = 0; k < buffers; ++k) {
        parameters += concat(", const char* ks_buffer", k);
        notes += concat("ks_note_buffer(ks_log, ", k, ", (ks_word)ks_buffer", k, ");\n");
    }
    program.preamble.insert(
        0, concat(cudaTracingBasics, recorder, cudaTracingProbes,
                  "extern \"C\" __global__ void ks_select(ks_word* ks_log, const ks_word* ks_settings, "
                  "unsigned ks_launch",
                  parameters, ")\n{\nks_current_log = ks_log;\nks_next_launch(ks_log, ks_settings);\n", notes,
                  "}\n"));
    // The probes' registers must not make the group too large to launch.
    if (groupSize > 256 && !contains(join(program.options, " "), "maxrregcount"))
        program.options.emplace_back("--maxrregcount=64");
}

} // namespace

const Instrumentation& instrumentation()
{
    static const Instrumentation row{counters, parsingPreamble, addTracing, false, true};
    return row;
}

} // namespace ks::backends::cuda
