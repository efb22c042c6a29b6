#include "engine/backends/cuda/frontend/ptx/PtxProbes.h"

#include "engine/common/base/Text.h"

namespace ks {
namespace {

constexpr std::string_view ptxSelect = R"(
.global .align 8 .u64 ks_start;
.global .align 8 .u64 ks_stride;
.visible .entry ks_select(.param .u64 ks_log, .param .u64 ks_settings, .param .u32 ks_launch)
{
.reg .b64 %log, %settings, %value; .reg .b32 %launch;
ld.param.u64 %log, [ks_log]; cvta.to.global.u64 %log, %log;
ld.param.u64 %settings, [ks_settings]; cvta.to.global.u64 %settings, %settings;
ld.param.u32 %launch, [ks_launch]; mad.wide.u32 %settings, %launch, {SETTING_BYTES}, %settings;
ld.global.u64 %value, [%settings]; mad.lo.u64 %log, %value, 8, %log; st.global.u64 [ks_start], %log;
ld.global.u64 %value, [%settings+16]; st.global.u64 [ks_stride], %value;
ret;
}
)";

constexpr std::string_view ptxPrologue = R"(
.reg .pred %ks_on, %ks_p, %ks_q; .reg .b32 %ks_r<4>, %ks_below; .reg .b64 %ks_counters, %ks_examples, %ks_address, %ks_d<3>;
mov.u32 %ks_r0, %ctaid.z; mov.u32 %ks_r1, %nctaid.y; mov.u32 %ks_r2, %ctaid.y; mad.lo.u32 %ks_r0, %ks_r0, %ks_r1, %ks_r2;
mov.u32 %ks_r1, %nctaid.x; mov.u32 %ks_r2, %ctaid.x; mad.lo.u32 %ks_r0, %ks_r0, %ks_r1, %ks_r2;
ld.global.u32 %ks_r1, [ks_stride]; div.u32 %ks_r2, %ks_r0, %ks_r1; rem.u32 %ks_r0, %ks_r0, %ks_r1;
mul.lo.u32 %ks_r2, %ks_r2, {SAMPLING_STEP}; rem.u32 %ks_r2, %ks_r2, %ks_r1; setp.eq.u32 %ks_on, %ks_r0, %ks_r2;
ld.global.u64 %ks_examples, [ks_start]; mov.u32 %ks_r0, %smid; and.b32 %ks_r0, %ks_r0, {LAST_COPY};
mad.wide.u32 %ks_counters, %ks_r0, {COPY_BYTES}, %ks_examples; add.u64 %ks_examples, %ks_examples, {COUNTER_BYTES};
mov.u32 %ks_below, %lanemask_lt;
)";

/// These start with %mask, %lanes and %below, and leave %count and %ideal.
constexpr std::string_view ptxSectors = R"(
shr.u64 %key, %address, 5; match.any.sync.b64 %same, %key, %mask; {FIRST} popc.b32 %count, %firsts;
mad.lo.u32 %ideal, %lanes, {BYTES}, 31; shr.u32 %ideal, %ideal, 5; min.u32 %ideal, %ideal, %count;
)";

/// A lane's rank is how many other words of its bank are asked for before its own, and each rank of each
/// part of the warp is one wavefront.
constexpr std::string_view ptxWavefronts = R"(
cvt.u32.u64 %unit, %address; and.b32 %unit, %unit, 0xffffff; shr.u32 %unit, %unit, {UNIT_SHIFT};
mov.u32 %shift, {PART_SHIFT}; {PAIRS} shr.u32 %part, %lane, %shift; shl.b32 %part, %part, 24;
or.b32 %t, %unit, %part; match.any.sync.b32 %same, %t, %mask; {FIRST}
and.b32 %t, %unit, {LAST_BANK}; or.b32 %t, %t, %part; match.any.sync.b32 %same, %t, %mask;
and.b32 %same, %same, %firsts; and.b32 %same, %same, %below; popc.b32 %t, %same;
selp.b32 %t, %t, 0, %first; or.b32 %t, %t, %part; match.any.sync.b32 %same, %t, %mask; {FIRST} popc.b32 %count, %firsts;
match.any.sync.b32 %same, %part, %mask; {FIRST} popc.b32 %ideal, %firsts;
)";

constexpr std::string_view ptxPairs = R"(
shfl.sync.bfly.b32 %t, %unit, {DISTANCE}, 31, %mask; setp.eq.u32 %p, %t, %unit;
xor.b32 %t, %lane, {DISTANCE}; shr.u32 %t, %mask, %t; and.b32 %t, %t, 1; setp.eq.or.u32 %p, %t, 0, %p;
vote.sync.all.pred %p, %p, %mask; @%p mov.u32 %shift, {PAIRED_SHIFT};
)";

constexpr std::string_view ptxFirst = "and.b32 %same, %same, %below; setp.eq.u32 %first, %same, 0; "
                                      "vote.sync.ballot.b32 %firsts, %first, %mask;";

/// A store of the mask keeps this multiprocessor's cache from saying again that there is no example yet.
constexpr std::string_view ptxAccessFunction = R"(
.func {NAME}(.reg .b64 %counters, .reg .b64 %examples, .reg .b64 %address)
{
.reg .pred %p, %first, %leader; .reg .b64 %key, %example;
.reg .b32 %mask, %lane, %lanes, %below, %same, %firsts, %count, %ideal, %unit, %part, %shift, %t;
activemask.b32 %mask; popc.b32 %lanes, %mask; mov.u32 %below, %lanemask_lt; mov.u32 %lane, %laneid;
and.b32 %t, %mask, %below; setp.eq.u32 %leader, %t, 0;
{COUNT}
@%leader red.global.add.u64 [%counters], 1;
cvt.u64.u32 %key, %lanes; @%leader red.global.add.u64 [%counters+8], %key;
cvt.u64.u32 %key, %count; @%leader red.global.add.u64 [%counters+16], %key;
cvt.u64.u32 %key, %ideal; @%leader red.global.add.u64 [%counters+24], %key;
{ATOMIC}
setp.gt.u32 %p, %count, %ideal; selp.b64 %key, {EXAMPLE_BYTES}, 0, %p; add.u64 %example, %examples, %key;
ld.global.ca.u32 %t, [%example]; setp.ne.u32 %p, %t, 0; vote.sync.any.pred %p, %p, %mask; @%p bra ks_done;
mov.u32 %t, 1; @%leader atom.global.cas.b32 %t, [%example], 0, %mask;
setp.ne.and.u32 %p, %t, 0, %leader; @%p st.global.u32 [%example], %t;
vote.sync.any.pred %p, %p, %mask; mad.wide.u32 %example, %lane, 8, %example; @!%p st.global.u64 [%example+8], %address;
ks_done:
ret;
}
)";

constexpr std::string_view ptxAddresses = R"(
match.any.sync.b64 %same, %address, %mask; {FIRST} popc.b32 %t, %firsts;
cvt.u64.u32 %key, %t; @%leader red.global.add.u64 [%counters+32], %key;
)";

std::string filled(std::string_view pattern, const std::vector<std::pair<std::string, std::string>>& values)
{
    std::string text(pattern);
    for (const auto& [name, value] : values)
        text = replaced(std::move(text), concat('{', name, '}'), value);
    return text;
}

std::string accessFunction(const PtxAccessKind& kind)
{
    const int unitShift = std::countr_zero(std::clamp<std::uint64_t>(kind.bytes, bankBytes, 16));
    const int partShift = 7 - unitShift; // the lanes whose requests make 128 bytes
    std::string pairs;
    for (const char* distance : {"1", "2"})
        pairs += kind.bytes > bankBytes ? filled(ptxPairs, {{"DISTANCE", distance}}) : "";
    return filled(ptxAccessFunction,
                  {{"NAME", kind.functionName()},
                   {"COUNT", std::string(kind.space == AddressSpace::Global ? ptxSectors : ptxWavefronts)},
                   {"ATOMIC", std::string(kind.isAtomic ? ptxAddresses : "")},
                   {"PAIRS", pairs},
                   {"FIRST", std::string(ptxFirst)},
                   {"BYTES", concat(kind.bytes)},
                   {"UNIT_SHIFT", concat(unitShift)},
                   {"PART_SHIFT", concat(partShift)},
                   {"PAIRED_SHIFT", concat(partShift + 1)},
                   {"LAST_BANK", concat((1 << partShift) - 1)},
                   {"EXAMPLE_BYTES", concat(8 * exampleWords)}});
}

} // namespace

std::string PtxAccessKind::functionName() const
{
    return concat(space == AddressSpace::Global ? "ks_global_" : "ks_shared_", bytes,
                  isAtomic ? "_atomic" : "");
}

std::string ptxCountingModule(const std::set<PtxAccessKind>& kinds)
{
    std::string text = filled(ptxSelect, {{"SETTING_BYTES", concat(8 * CounterLayout::settingCount)}});
    for (const PtxAccessKind& kind : kinds)
        text += accessFunction(kind);
    return text;
}

std::string ptxCountingPrologue(std::uint64_t counterWords)
{
    return filled(ptxPrologue, {{"SAMPLING_STEP", concat(samplingStep)},
                                {"LAST_COPY", concat(counterCopies - 1)},
                                {"COPY_BYTES", concat(8 * counterWords)},
                                {"COUNTER_BYTES", concat(8 * counterWords * counterCopies)}});
}

std::string ptxBlockProbe(std::uint64_t counter)
{
    return concat(
        "activemask.b32 %ks_r0; and.b32 %ks_r1, %ks_r0, %ks_below; setp.eq.and.u32 %ks_p, %ks_r1, 0, "
        "%ks_on;\n"
        "popc.b32 %ks_r0, %ks_r0; cvt.u64.u32 %ks_d0, %ks_r0;\n@%ks_p red.global.add.u64 [%ks_counters+",
        8 * counter, "], 1; @%ks_p red.global.add.u64 [%ks_counters+", 8 * counter + 8, "], %ks_d0;\n");
}

std::string ptxAccessProbe(const PtxAccessKind& kind, std::uint64_t counter, std::uint64_t example)
{
    return concat("add.u64 %ks_d0, %ks_counters, ", 8 * counter, "; add.u64 %ks_d1, %ks_examples, ",
                  16 * exampleWords * example, ";\n@%ks_p call ", kind.functionName(),
                  ", (%ks_d0, %ks_d1, %ks_address);\n");
}

} // namespace ks
