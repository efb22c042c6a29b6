// OpenCL C for the probes of Probes.h. Every name starts with ks_, since the user's -D may define any other.
#include "engine/backends/opencl/frontend/OpenClSignatures.h"
#include "engine/client/instrument/WarpModel.h"
#include "engine/common/base/Text.h"

namespace ks::backends::opencl {
namespace {

/// Inlined probes take minutes to compile. And PoCL miscompiles some kernels with barriers once there are
/// branches around the calls, so there the functions alone decide whether they have anything to do.
constexpr std::string_view probeBasics = R"(
typedef ulong ks_word;
typedef struct { __global ulong* ks_log; __global ulong* ks_own; ulong ks_group, ks_local; __global uint* ks_totals; } ks_item;
#define KS_FUNCTION __attribute__((noinline))
#ifdef POCL_DEVICE_ADDRESS_BITS
#define KS_WORTH_CALLING(condition) 1
#else
#define KS_WORTH_CALLING(condition) (condition)
#endif
#define KS_LOG __global ulong* ks_log
#define KS_ITEM ks_item ks_
#define KS_PASS ks_
#define KS_PASS_LOG ks_.ks_log
#define KS_GROUP_ID (get_group_id(0) + (ulong)get_num_groups(0) * (get_group_id(1) + (ulong)get_num_groups(1) * get_group_id(2)))
#define KS_LOCAL_ID (get_local_id(0) + get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2)))
#define KS_TYPE(e) __typeof__(((void)0, e))
#define KS_ADDRESS(p) ((ulong)(size_t)(p))
#define KS_ENTER(n, leave) KS_STEP(n)
#define KS_LEAVE(n) KS_STEP(n)
#define KS_RETURN(n, leave, e) ({ KS_TYPE(e) ks_result = KS_VALUE(n, e); KS_STEP(leave); ks_result; })
#define KS_AT(n, space, stores, offset, size, e) (*KS_POINTER(n, space, stores, offset, size, (&e)))
#define KS_VLOAD(n, space, size, width, load, at, p) \
    KS_VALUE(n, (load(0, KS_POINTER(n, space, 0, 0, size, (p + (size_t)at * width)))))
#define KS_VSTORE(n, space, size, width, store, v, at, p) ({ KS_TYPE(v) ks_stored = v; \
    store(ks_stored, 0, KS_POINTER(n, space, 1, 0, size, (p + (size_t)at * width))); (void)KS_VALUE(n, ks_stored); })
#define KS_GLOBAL(p) 0
#define KS_SHARED(p) 1
#define KS_PRIVATE(p) 2
#define KS_CONSTANT(p) 3
#define KS_GENERIC(p) (to_global((void*)p) ? 0 : to_local((void*)p) ? 1 : 2)
)";

/// The log starts with the current CounterLayout.
constexpr std::string_view countingProbes = R"(
KS_FUNCTION void ks_count(ks_item ks_, ulong ks_probe, ulong ks_event)
{
    if (ks_event >> KS_SPACE_SHIFT > 1)
        return;
    if (ks_.ks_totals)
        atomic_inc(ks_.ks_totals + 2 * ks_probe);
    if (ks_.ks_own && ++ks_.ks_own[1 + ks_probe] <= ks_.ks_log[4] && 1 + KS_PROBES + ks_.ks_own[0] < ks_.ks_log[3])
        ks_.ks_own[1 + KS_PROBES + ks_.ks_own[0]++] = ks_probe << KS_PROBE_SHIFT | ks_event;
}
bool ks_is_sampled(ulong ks_group, ulong ks_stride)
{
    return ks_group % ks_stride == ks_group / ks_stride * KS_SAMPLING_STEP % ks_stride;
}
ks_item ks_begin(KS_LOG)
{
    ks_item ks_ = {ks_log, 0, KS_GROUP_ID, KS_LOCAL_ID, 0};
    ulong ks_items = get_local_size(0) * get_local_size(1) * get_local_size(2);
    ulong ks_at = KS_COPIES * KS_PROBES + (ks_.ks_group / ks_log[5] * ks_items + ks_.ks_local) * ks_log[3];
    if (ks_is_sampled(ks_.ks_group, ks_log[5]) && ks_at < ks_log[1])
        ks_.ks_own = ks_log + ks_log[0] + ks_at;
    if (ks_is_sampled(ks_.ks_group, ks_log[2]))
        ks_.ks_totals = (__global uint*)(ks_log + ks_log[0] + ks_.ks_group / ks_log[2] % KS_COPIES * KS_PROBES);
    return ks_;
}
__kernel void ks_select(KS_LOG, __global const ulong* ks_settings, uint ks_launch)
{
    for (uint ks_k = 0; ks_k < KS_SETTINGS; ++ks_k)
        ks_log[ks_k] = ks_settings[ks_launch * KS_SETTINGS + ks_k];
}
#define KS_KERNEL const ks_item ks_ = ks_begin(ks_log)
#define KS_COUNT(n, event) (KS_WORTH_CALLING(ks_.ks_own || ks_.ks_totals) ? ks_count(ks_, n, event) : (void)0)
#define KS_STEP(n) KS_COUNT(n, 0)
#define KS_VALUE(n, e) e
#define KS_POINTER(n, space, stores, offset, size, p) ({ KS_TYPE(p) ks_pointer = p; \
    KS_COUNT(n, (ulong)space(ks_pointer) << KS_SPACE_SHIFT | \
                                     ((KS_ADDRESS(ks_pointer) + offset) & ((1UL << KS_SPACE_SHIFT) - 1))); \
    ks_pointer; })
)";

constexpr std::string_view tracingBasics = R"(
#define KS_IN_LOG __global
#define KS_IN_REGISTERS __private
#define KS_INCREMENT(p) atomic_inc((volatile __global uint*)(p))
)";

/// Only a global access is ever sent to the spare words, and the compiler must see that: Rusticl never
/// finishes a kernel in which a local pointer might come from a global address.
constexpr std::string_view tracingProbes = R"(
#define KS_KERNEL const ks_item ks_ = {ks_log, ks_is_watched(ks_log, KS_GROUP_ID) ? ks_log : 0, KS_GROUP_ID, KS_LOCAL_ID, 0}
#define KS_STEP(n) (KS_WORTH_CALLING(ks_.ks_own) ? ks_record(ks_, n, 0, 0) : (void)0)
#define KS_NOTE(n, v) if (KS_WORTH_CALLING(ks_.ks_own)) ks_value(ks_, n, 0, (__private const unsigned char*)&v, sizeof(v))
#define KS_VALUE(n, e) ({ KS_TYPE(e) ks_given = e; KS_NOTE(n, ks_given); ks_given; })
#define KS_ASSIGN(n, e) KS_VALUE(n, e)
#define KS_TARGET(n, e) e
#define KS_PIXEL(n, x, y, z) (KS_WORTH_CALLING(ks_.ks_own) ? ks_pixel(ks_, n, x, y, z) : (void)0)
#define KS_POSTFIX(n, sign, e) ({ KS_TYPE(e) ks_old = e, ks_new = ks_old; sign##sign ks_new; KS_NOTE(n, ks_new); ks_old; })
#define KS_ARRAY(n, p, size) if (KS_WORTH_CALLING(ks_.ks_own)) ks_array(ks_, n, KS_ADDRESS(p), size)
#define KS_POINTER(n, space, stores, offset, size, p) ({ KS_TYPE(p) ks_pointer = p; \
    if (KS_WORTH_CALLING(ks_.ks_own) && ks_access(ks_, n, space(ks_pointer), stores, KS_ADDRESS(ks_pointer) + offset, size)) \
        if (space(ks_pointer) == 0) \
            ks_pointer = (KS_TYPE(p))(size_t)(ks_.ks_log + KS_SPARE); \
    ks_pointer; })
)";

/// Of OpenCL's constants, those whose types matter to the code around them.
std::string parsingPreamble(const BuiltProgram& built, const Compiler& compiler)
{
    std::string text = "#define __opencl_c_named_address_space_builtins 1\n"; // or there is no vload
    for (const std::string& name :
         split("E LOG2E LOG10E LN2 LN10 PI PI_2 PI_4 1_PI 2_PI 2_SQRTPI SQRT2 SQRT1_2", ' '))
        text += concat("#define M_", name, " 1.0\n#define M_", name, "_F 1.0f\n");
    for (const std::string& name : split("MAXFLOAT HUGE_VALF INFINITY NAN FLT_MAX FLT_MIN FLT_EPSILON", ' '))
        text += concat("#define ", name, " 1.0f\n");
    for (const std::string& name : split("HUGE_VAL DBL_MAX DBL_MIN DBL_EPSILON", ' '))
        text += concat("#define ", name, " 1.0\n");
    for (const std::string& option : built.program.form == Program::Form::Source
                                         ? deviceMacros(compiler, built.program)
                                         : std::vector<std::string>()) {
        const std::string name = option.substr(2, option.find('=') - 2);
        if (!mentions(text, name))
            text += concat("#undef ", name, '\n',
                           option.starts_with("-D")
                               ? concat("#define ", replaced(option.substr(2), "=", " "), '\n')
                               : "");
    }
    return text;
}

std::unique_ptr<Counters> counters(const BuiltProgram& built, const std::vector<Kernel>& kernels,
                                   const std::vector<LaunchResult>&, const Compiler& compiler)
{
    ProbeOptions options{.preamble = parsingPreamble(built, compiler)};
    for (const Kernel& kernel : kernels)
        options.kernels.push_back(kernel.name);
    ProbedProgram probed = insertProbes(built.program, options);
    probed.program.preamble.insert(
        0, concat("#define KS_PROBES ", probed.probes.size(), "\n#define KS_PROBE_SHIFT ", eventProbeShift,
                  "\n#define KS_SPACE_SHIFT ", eventSpaceShift, "\n#define KS_SAMPLING_STEP ", samplingStep,
                  "\n#define KS_COPIES ", counterCopies, "\n#define KS_SETTINGS ",
                  CounterLayout::settingCount, probeBasics, countingProbes));
    return std::make_unique<SourceCounters>(std::move(probed), built.source.files,
                                            compiler.site().limits.isCpu);
}

void addTracing(Program& program, const std::string& recorder, std::size_t buffers, std::uint64_t)
{
    std::string parameters, notes;
    for (std::size_t k = 0; k < buffers; ++k) {
        parameters += concat(", __global const char* ks_buffer", k);
        notes += concat("ks_note_buffer(ks_log, ", k, ", KS_ADDRESS(ks_buffer", k, "));\n");
    }
    program.preamble.insert(
        0, concat(probeBasics, tracingBasics, recorder, tracingProbes,
                  "__kernel void ks_select(KS_LOG, __global const ulong* ks_settings, uint ks_launch",
                  parameters, ")\n{\nks_next_launch(ks_log, ks_settings);\n", notes, "}\n"));
}

/// An access that is out of bounds is sent elsewhere, so that the kernel goes on and spoils nothing.
constexpr std::string_view boundsProbes = R"(
bool ks_strays(ks_item ks_, uint ks_probe, uint ks_space, ulong ks_at, ulong ks_size, ulong ks_start, ulong ks_bytes)
{
    bool ks_inside = ks_space != 0 && (ks_bytes == 0 || (ks_at >= ks_start && ks_at + ks_size <= ks_start + ks_bytes));
    for (uint ks_k = 0; ks_space == 0 && ks_k < KS_BUFFERS; ++ks_k)
        ks_inside |= ks_at >= ks_.ks_log[KS_RANGES + 2 * ks_k] && ks_at + ks_size <= ks_.ks_log[KS_RANGES + 2 * ks_k + 1];
    __global ulong* ks_record = ks_.ks_log + KS_RECORDS + KS_RECORD_WORDS * ks_probe;
    if (!ks_inside && atomic_inc((volatile __global uint*)ks_record) == 0) {
        ks_record[1] = ks_space == 0 ? ks_at : ks_at - ks_start;
        ks_record[2] = ks_size;
        ks_record[3] = ks_space == 0 ? 0 : ks_bytes;
        for (uint ks_k = 0; ks_k < 3; ++ks_k)
            ks_record[4 + ks_k] = get_global_id(ks_k);
    }
    return !ks_inside;
}
#define KS_KERNEL const ks_item ks_ = {ks_log, 0, 0, 0, 0}
#undef KS_ENTER
#define KS_ENTER(n, leave) KS_ARRAYS_##n
#define KS_STEP(n) (void)0
#define KS_NOTE(n, v) (void)0
#define KS_VALUE(n, e) e
#define KS_ASSIGN(n, e) (e)
#define KS_TARGET(n, e) e
#define KS_PIXEL(n, x, y, z) (void)0
#define KS_POSTFIX(n, sign, e) (e)
#define KS_ARRAY(n, p, size) ks_start##n = KS_ADDRESS(p), ks_bytes##n = size
#define KS_POINTER(n, space, stores, offset, size, p) ({ KS_TYPE(p) ks_pointer = p; \
    if (ks_strays(ks_, n, space(ks_pointer), KS_ADDRESS(ks_pointer) + offset, size, KS_START_##n, KS_BYTES_##n)) \
        ks_pointer = (KS_TYPE(p))(size_t)(space(ks_pointer) == 0 ? KS_ADDRESS(ks_.ks_log) : KS_START_##n); \
    ks_pointer; })
)";

void addBoundsChecks(Program& program, const std::string& checks, std::size_t buffers)
{
    std::string parameters, notes;
    for (std::size_t k = 0; k < buffers; ++k) {
        parameters += concat(", __global const char* ks_buffer", k);
        notes +=
            concat("ks_log[KS_RANGES + ", 2 * k, "] = KS_ADDRESS(ks_buffer", k, ");\nks_log[KS_RANGES + ",
                   2 * k + 1, "] = KS_ADDRESS(ks_buffer", k, ") + ks_settings[", k, "];\n");
    }
    program.preamble.insert(
        0, concat(probeBasics, checks, boundsProbes,
                  "__kernel void ks_select(KS_LOG, __global const ulong* ks_settings, uint ks_launch",
                  parameters, ")\n{\n", notes, "}\n"));
}

} // namespace

const Instrumentation& instrumentation()
{
    static const Instrumentation row{counters, parsingPreamble, addTracing, true, false, addBoundsChecks};
    return row;
}

} // namespace ks::backends::opencl
