#include "engine/backends/cuda/runtime/CuptiCounters.h"

#include "engine/backends/cuda/runtime/CuptiApi.h"
#include "engine/backends/cuda/runtime/NvrtcApi.h"
#include "engine/common/base/Text.h"
#include "engine/common/source/SourceFiles.h"
#include "engine/common/system/Glob.h"
#include "engine/common/system/SharedLibrary.h"

#include <algorithm>
#include <cmath>

namespace ks {
namespace {

constexpr std::array<const char*, 4> metricNames = {
    "l1tex__t_sector_hit_rate.pct", "lts__t_sector_hit_rate.pct",
    "sm__warps_active.avg.pct_of_peak_sustained_active", "dram__bytes.sum"};
constexpr int maxCounterPasses = 64;
constexpr std::size_t sampledPcs = 2048, stallNameBytes = 128;

const SharedLibrary& cuptiLibrary()
{
    static const SharedLibrary library([] {
        if (const char* chosen = std::getenv("KERNELSCOPE_CUPTI"); chosen && *chosen)
            return std::vector<std::string>{chosen};
        std::vector<std::string> names;
        for (const std::string& root : cudaToolkitRoots())
            std::ranges::move(filesMatching(root + "/{lib64,lib,extras/CUPTI/lib64}/libcupti.so*"),
                              std::back_inserter(names));
        names.insert(names.end(), {"libcupti.so", "libcupti.so.13", "libcupti.so.12"});
        return names;
    }());
    return library;
}

void checkCupti(const char* name, void* parameters)
{
    int (*function)(void*) = nullptr;
    cuptiLibrary().resolve(function, name);
    if (!function)
        fail(Cause::Driver, "they need CUPTI 12.6 or later; install the CUDA toolkit or conda-forge's "
                            "cuda-cupti, or name libcupti.so in KERNELSCOPE_CUPTI");
    const int code = function(parameters);
    if (code == cupti::InsufficientPrivileges)
        fail(Cause::Driver, "the driver denies them to this user; load its module with "
                            "NVreg_RestrictProfilingToAdminUsers=0, "
                            "or give a container the capability SYS_ADMIN");
    int (*describeCode)(int, const char**) = nullptr;
    const char* text = "";
    if (cuptiLibrary().resolve(describeCode, "cuptiGetResultString"); code != 0 && describeCode)
        describeCode(code, &text);
    if (code != 0)
        fail(
            Cause::Driver,
            concat(name, " gave ", text,
                   "; close other profilers, and allow counters with NVreg_RestrictProfilingToAdminUsers=0"));
}

/// Gives the parameters back with what the call has set. `size` is for a struct that ends in padding.
template <class Parameters>
Parameters callCupti(const char* name, Parameters parameters, std::size_t size = sizeof(Parameters))
{
    parameters.header.size = size;
    checkCupti(name, &parameters);
    return parameters;
}

/// Ends a session of CUPTI's when it goes.
class CuptiSession {
public:
    CuptiSession(const char* ending, void* object) : m_object{{sizeof m_object}, object}
    {
        cuptiLibrary().resolve(m_end, ending);
    }
    CuptiSession(const CuptiSession&) = delete;
    ~CuptiSession()
    {
        if (m_end)
            m_end(&m_object);
    }

    void* object() const { return m_object.object; }

private:
    int (*m_end)(void*) = nullptr;
    cupti::Object m_object;
};

/// With a subscriber, CUPTI follows the modules that are loaded from then on, and so can name a sample's
/// function.
void startCupti()
{
    static void* subscriber = nullptr;
    int (*subscribe)(void**, void (*)(void*, int, std::uint32_t, const void*), void*) = nullptr;
    cuptiLibrary().resolve(subscribe, "cuptiSubscribe");
    if (subscribe && !subscriber)
        subscribe(&subscriber, [](void*, int, std::uint32_t, const void*) {}, nullptr);
    cupti::Header header{sizeof header};
    checkCupti("cuptiProfilerInitialize", &header);
}

/// Which counters to read in which pass. Working that out takes most of a second, so it is kept.
struct MetricPlan {
    void* host = nullptr;
    Bytes image;

    explicit MetricPlan(int device)
    {

        const char* chip =
            callCupti("cuptiDeviceGetChipName", cupti::ChipName{.device = static_cast<std::size_t>(device)})
                .name;
        host = callCupti("cuptiProfilerHostInitialize", cupti::Host{.chip = chip}).object;
        callCupti("cuptiProfilerHostConfigAddMetrics",
                  cupti::Names{{}, host, metricNames.data(), metricNames.size()});
        image.resize(callCupti("cuptiProfilerHostGetConfigImageSize", cupti::Count{{}, host}).count);
        callCupti("cuptiProfilerHostGetConfigImage", cupti::Array{{}, host, image.size(), image.data()});
    }
};

void readMetrics(const PrimaryContext& context, const Replay& replay, HardwareCounts& counts)
{
    static const MetricPlan plan(context.device());
    const CuptiSession session(
        "cuptiRangeProfilerDisable",
        callCupti("cuptiRangeProfilerEnable", cupti::Pair{{}, context.handle()}).other);
    void* profiler = session.object();
    Bytes data(callCupti("cuptiRangeProfilerGetCounterDataSize",
                         cupti::DataSize{{}, profiler, metricNames.data(), metricNames.size()})
                   .size);
    callCupti("cuptiRangeProfilerCounterDataImageInitialize",
              cupti::Array{{}, profiler, data.size(), data.data()});
    callCupti(
        "cuptiRangeProfilerSetConfig",
        cupti::Configuration{{}, profiler, plan.image.size(), plan.image.data(), data.size(), data.data()},
        offsetof(cupti::Configuration, level) + sizeof(std::uint16_t));
    std::string rangeName = "execution";
    for (int pass = 0; pass < maxCounterPasses; ++pass) {
        replay.restore();
        checkCuda(cuda().synchronize(), "restoring the buffers");
        callCupti("cuptiRangeProfilerStart", cupti::Object{{}, profiler});
        callCupti("cuptiRangeProfilerPushRange", cupti::Pair{{}, profiler, rangeName.data()});
        replay.run();
        callCupti("cuptiRangeProfilerPopRange", cupti::Object{{}, profiler});
        if (callCupti("cuptiRangeProfilerStop", cupti::PassEnd{{}, profiler},
                      offsetof(cupti::PassEnd, isLast) + 1)
                .isLast)
            break;
    }
    callCupti("cuptiRangeProfilerDecodeData", cupti::Count{{}, profiler});
    std::array<double, metricNames.size()> values{};
    callCupti("cuptiProfilerHostEvaluateToGpuValues", cupti::Evaluation{{},
                                                                        plan.host,
                                                                        data.data(),
                                                                        data.size(),
                                                                        0,
                                                                        metricNames.data(),
                                                                        metricNames.size(),
                                                                        values.data()});
    const auto known = [](double value) {
        return std::isfinite(value) ? std::optional(value) : std::nullopt;
    };
    counts.l1HitRate = known(values[0] / 100);
    counts.l2HitRate = known(values[1] / 100);
    counts.occupancy = known(values[2] / 100);
    counts.memoryBytes = known(values[3]);
}

/// By CUPTI's index. Only some are stalls; the rest, such as totals, have no name here.
std::map<std::uint32_t, std::string> stallReasons(void* context)
{
    std::size_t count = 0;
    callCupti("cuptiPCSamplingGetNumStallReasons", cupti::Pair{{}, context, &count});
    std::vector<std::uint32_t> indices(count);
    std::vector<std::array<char, stallNameBytes>> texts(count);
    std::vector<char*> names;
    for (auto& text : texts)
        names.push_back(text.data());
    callCupti("cuptiPCSamplingGetStallReasons",
              cupti::StallReasons{{}, context, count, indices.data(), names.data()});
    std::map<std::uint32_t, std::string> reasons;
    constexpr std::string_view prefix = "smsp__pcsamp_warps_issue_stalled_";
    for (std::size_t k = 0; k < count; ++k) {
        const std::string_view name = names[k];
        reasons[indices[k]] =
            name.starts_with(prefix) && !name.ends_with("_not_issued") ? name.substr(prefix.size()) : "";
    }
    return reasons;
}

using SamplesByPc = std::map<std::pair<std::string, std::uint64_t>, std::map<std::string, std::uint64_t>>;

SamplesByPc samplePcs(void* context, const ReadCounters& request, const Replay& replay, cupti::Constant mode)
{
    std::vector<cupti::PcSamples> pcs(sampledPcs);
    std::vector<cupti::Stall> stalls;
    cupti::SampleBuffer buffer{.room = pcs.size(), .pcs = pcs.data()};
    callCupti("cuptiPCSamplingEnable", cupti::Object{{}, context});
    std::optional<CuptiSession> session(std::in_place, "cuptiPCSamplingDisable", context);
    const std::map<std::uint32_t, std::string> reasons = stallReasons(context);
    std::vector<std::uint32_t> indices;
    for (const auto& [index, name] : reasons)
        indices.push_back(index);
    stalls.resize(pcs.size() * indices.size());
    for (std::size_t k = 0; k < pcs.size(); ++k)
        pcs[k].stalls = stalls.data() + k * indices.size();
    // Each multiprocessor takes a sample every 2 to this power cycles, and one or two thousand in all.
    const auto period =
        static_cast<std::uint64_t>(std::clamp(std::log2(request.nanoseconds / 500 + 1), 5.0, 24.0));
    std::array<cupti::Attribute, 6> attributes = {
        {{cupti::StallReasonList, 0, {indices.size(), reinterpret_cast<std::uintptr_t>(indices.data())}},
         {cupti::SamplingPeriod, 0, {period}},
         {cupti::SamplingBuffer, 0, {reinterpret_cast<std::uintptr_t>(&buffer)}},
         {cupti::StartStopControl, 0, {1}},
         {cupti::HardwareBufferSize, 0, {16 << 20}},
         {cupti::CollectionMode, 0, {mode}}}};
    callCupti("cuptiPCSamplingSetConfigurationAttribute",
              cupti::Array{{}, context, attributes.size(), attributes.data()});
    replay.restore();
    checkCuda(cuda().synchronize(), "restoring the buffers");
    callCupti("cuptiPCSamplingStart", cupti::Object{{}, context});
    replay.run();
    callCupti("cuptiPCSamplingStop", cupti::Object{{}, context});
    SamplesByPc samples;
    const auto harvest = [&] {
        for (const cupti::PcSamples& pc :
             std::span(pcs).first(std::min(std::exchange(buffer.count, 0), pcs.size()))) {
            for (const cupti::Stall& stall : std::span(pc.stalls, std::min(pc.count, indices.size()))) {
                if (const auto reason = reasons.find(stall.reason);
                    reason != reasons.end() && !reason->second.empty() && pc.name)
                    samples[{pc.name, pc.offset}][reason->second] += stall.samples;
            }
        }
    };
    // CUPTI fills the buffer when the range ends, on request, and once more when sampling is disabled.
    harvest();
    do {
        callCupti("cuptiPCSamplingGetData", cupti::Pair{{}, context, &buffer});
        harvest();
    } while (buffer.remaining > 0);
    session.reset();
    harvest();
    return samples;
}

/// An instruction from one of the toolkit's headers counts for the user's line before it.
std::vector<StallSamples> stallsByLine(const SamplesByPc& samples, const Bytes& binary)
{
    std::map<std::tuple<std::string, int, std::string>, std::uint64_t> sums;
    std::pair<std::string, int> place;
    for (const auto& [pc, reasons] : samples) {
        cupti::SourceLine line{.binary = binary.data(),
                               .function = pc.first.c_str(),
                               .binarySize = binary.size(),
                               .offset = pc.second};
        checkCupti("cuptiGetSassToSourceCorrelation", &line);
        const std::unique_ptr<char, decltype(&std::free)> file(line.file, std::free),
            folder(line.folder, std::free);
        if (file && fileNumberIn(file.get()))
            place = {file.get(), static_cast<int>(line.line)};
        for (const auto& [reason, count] : reasons)
            sums[{place.first, place.second, reason}] += count;
    }
    std::vector<StallSamples> stalls;
    for (const auto& [key, count] : sums)
        stalls.push_back({std::get<0>(key), std::get<1>(key), std::get<2>(key), count});
    return stalls;
}

} // namespace

HardwareCounts readCupti(const PrimaryContext& context, const ReadCounters& request, const Replay& replay)
{
    HardwareCounts counts;
    const auto attempt = [&](const std::function<void()>& read) {
        try {
            read();
        } catch (const Failure& failure) {
            counts.obstacle = failure.error().message;
        }
    };
    if (request.sequence.order.empty()) {
        attempt(startCupti);
        return counts;
    }
    attempt([&] {
        // Either mode can give no samples. A try takes a tenth of a second, so the one that worked goes
        // first.
        static std::array modes = {cupti::KernelSerialized, cupti::Continuous};
        for (std::size_t tries = 0; tries < modes.size() && counts.stalls.empty() && !request.binary.empty();
             ++tries) {
            counts.stalls =
                stallsByLine(samplePcs(context.handle(), request, replay, modes[0]), request.binary);
            if (counts.stalls.empty())
                std::swap(modes[0], modes[1]);
        }
        if (std::ranges::none_of(counts.stalls, &StallSamples::line))
            fail(Cause::Driver,
                 counts.stalls.empty() ? "CUPTI took no samples" : "CUPTI's samples have no source lines");
    });
    attempt([&] { readMetrics(context, replay, counts); });
    return counts;
}

} // namespace ks
