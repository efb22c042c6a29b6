// The entry point by which the CUDA driver starts this library, and CUPTI's callbacks for the driver's calls.
#include "engine/backends/cuda/recorder/Activity.h"
#include "engine/backends/cuda/recorder/CudaSnapshot.h"
#include "engine/backends/cuda/recorder/Graphs.h"
#include "engine/common/base/Text.h"

#include <atomic>
#include <mutex>

namespace ks::capture::cuda {
namespace {

enum class Call {
    Launch,
    LaunchCooperative,
    LaunchConfigured,
    LoadModule,
    GetFunction,
    CreateTexture,
    CreateSurface,
    BeginCapture,
    EndCapture,
    Instantiate,
    UpdateGraph,
    ChangeNode,
    DestroyGraph,
    LaunchGraph
};

#define KS_ROW(call, name, number) std::pair<std::uint32_t, Call>(number, Call::call),
constexpr std::array watchedCalls = {KS_WATCHED_CALLS(KS_ROW)};
#undef KS_ROW

/// Held alone while a launch is saved, so that no other thread launches or begins to capture a graph.
std::shared_mutex saving;
/// Streams that are being captured into a graph. Waiting for the device would spoil those captures.
std::atomic<int> openCaptures;

/// What a thread keeps from the start of a launch to its end.
struct OpenLaunch {
    RecordedKernel kernel;
    std::shared_lock<std::shared_mutex> together;
    std::unique_lock<std::shared_mutex> alone;
    std::optional<Snapshot> snapshot;
};

thread_local OpenLaunch* openLaunch = nullptr;
thread_local int callDepth = 0;

bool isCaptured(Object stream, const CallData& data)
{
    if (openCaptures == 0)
        return false;
    constexpr std::uintptr_t perThreadStream = 2;
    if (!stream && std::string_view(data.function).ends_with("_ptsz"))
        stream = reinterpret_cast<Object>(perThreadStream);
    int status = 0;
    return stream && api().isCapturing(stream, &status) == 0 && status != 0;
}

KernelCall kernelCallOf(Call kind, const CallData& data)
{
    KernelCall call;
    Object function = nullptr;
    if (kind == Call::LaunchConfigured) {
        const auto& given = *static_cast<const ConfiguredLaunchParameters*>(data.parameters);
        call = {.config = given.config ? *given.config : cu::LaunchConfig(),
                .arguments = given.arguments,
                .extra = given.extra};
        for (const cu::LaunchAttribute& attribute :
             std::span(call.config.attributes, call.config.attributeCount))
            call.takeAttribute(attribute);
        function = given.function;
    } else {
        const auto& given = *static_cast<const LaunchParameters*>(data.parameters);
        call.cooperative = kind == Call::LaunchCooperative;
        call.config = {{}, {}, given.sharedBytes, given.stream};
        std::ranges::copy(given.grid, call.config.grid);
        std::ranges::copy(given.block, call.config.block);
        call.arguments = given.arguments;
        call.extra = call.cooperative ? nullptr : given.extra;
        function = given.function;
    }
    call.function = functionOf(function, data.context, data.symbol);
    return call;
}

void beginLaunch(Call kind, const CallData& data)
{
    const Recorder& recorder = *Recorder::instance();
    const KernelCall call = kernelCallOf(kind, data);
    const RecordedKernel& kernel = call.function->recorded;
    if (!kernel.counters || isCaptured(call.config.stream, data))
        return;
    expectActivity(data.correlation, kernel);
    OpenLaunch& launch = *(openLaunch = new OpenLaunch{kernel});
    const std::uint64_t number = recorder.countLaunch(kernel);
    if (number == 0 || !Recorder::claim(kernel)) {
        launch.together = std::shared_lock(saving);
        return;
    }
    launch.alone = std::unique_lock(saving);
    if (openCaptures > 0)
        return recorder.postpone(kernel, "it ran only while the program was capturing a graph");
    recorder.save(kernel, {"the program ended during this launch"});
    recorder.attempt(kernel, [&] { launch.snapshot.emplace(call, number); });
}

void endLaunch(bool succeeded)
{
    const Recorder& recorder = *Recorder::instance();
    const std::unique_ptr<OpenLaunch> launch(std::exchange(openLaunch, nullptr));
    if (launch && !succeeded)
        --std::atomic_ref(launch->kernel.counters->issued);
    if (launch && launch->snapshot && succeeded)
        recorder.attempt(launch->kernel, [&] { recorder.save(launch->kernel, launch->snapshot->finish()); });
    else if (launch && launch->snapshot)
        recorder.postpone(launch->kernel, "the driver refused the launch");
}

/// The calls that are not launches begin with handles, or with a place for one.
Object handleOf(const CallData& data, std::size_t position)
{
    return static_cast<const Object*>(data.parameters)[position];
}

Object createdHandle(const CallData& data)
{
    return *static_cast<const Object*>(handleOf(data, 0));
}

void enterCall(Call kind, const CallData& data)
{
    switch (kind) {
    case Call::Launch:
    case Call::LaunchCooperative:
    case Call::LaunchConfigured: return beginLaunch(kind, data);
    case Call::LoadModule:
    case Call::GetFunction: return beginLoading();
    case Call::BeginCapture: {
        const std::shared_lock together(saving);
        ++openCaptures;
        return;
    }
    case Call::DestroyGraph: return forgetGraph(handleOf(data, 0));
    case Call::LaunchGraph:
        return beforeGraphLaunch(handleOf(data, 0), data.context, saving, [] { return openCaptures == 0; });
    default: return;
    }
}

void exitCall(Call kind, const CallData& data)
{
    const bool succeeded = *data.result == 0;
    if (kind <= Call::LaunchConfigured)
        return endLaunch(succeeded);
    if (((kind == Call::BeginCapture && !succeeded) || kind == Call::EndCapture) && openCaptures > 0)
        --openCaptures;
    if (!succeeded)
        return;
    switch (kind) {
    case Call::LoadModule: return endLoading(createdHandle(data));
    case Call::GetFunction: return endLoading(handleOf(data, 1));
    case Call::CreateTexture:
    case Call::CreateSurface:
        return noteTexture(reinterpret_cast<Address>(createdHandle(data)), kind == Call::CreateSurface);
    case Call::Instantiate: return noteGraph(createdHandle(data), handleOf(data, 1));
    case Call::UpdateGraph: return noteGraph(handleOf(data, 0), handleOf(data, 1));
    case Call::ChangeNode: return noteGraphChanged(handleOf(data, 0));
    default: return;
    }
}

void onCallback(void*, int domain, std::uint32_t id, const void* given)
{
    if (domain == ResourceDomain) {
        const ModuleData& module = *static_cast<const ResourceData*>(given)->module;
        return quietly([&] { id == ModuleLoaded ? noteModuleLoaded(module) : noteModuleUnloading(module); });
    }
    const auto& data = *static_cast<const CallData*>(given);
    const auto* watched = std::ranges::find(watchedCalls, id, &std::pair<std::uint32_t, Call>::first);
    if (watched == watchedCalls.end())
        return;
    // Calls that the driver or this library makes meanwhile are none of the program's.
    if (!data.isExit && callDepth++ == 0)
        quietly([&] { enterCall(watched->second, data); });
    if (data.isExit && callDepth == 1)
        quietly([&] { exitCall(watched->second, data); });
    callDepth -= data.isExit && callDepth > 0;
}

int watchCalls()
{
    Object subscriber = nullptr;
    if (const int code = api().subscribe(&subscriber, onCallback, nullptr); code != 0)
        return code;
    for (const auto& [id, call] : watchedCalls)
        api().enableCallback(1, subscriber, DriverDomain, id); // an older CUPTI lacks some
    api().enableCallback(1, subscriber, ResourceDomain, ModuleUnloading);
    return api().enableCallback(1, subscriber, ResourceDomain, ModuleLoaded);
}

void start(Recorder& recorder)
{
    recorder.markAttached(Backend::Cuda);
    if (!api().cuptiError.empty())
        return recorder.note(
            concat("CUDA launches cannot be seen without CUPTI, which was not found (", api().cuptiError,
                   "); install the CUDA toolkit or conda-forge's cuda-cupti, and set CUDA_HOME, or "
                   "name libcupti.so in KERNELSCOPE_CUPTI"));
    for (const int code : {recorder.settings().listOnly ? 0 : watchCalls(), startActivity()}) {
        const char* text = "an unknown error";
        if (code != 0 && api().resultText(code, &text) >= 0)
            recorder.note(concat("CUPTI failed with ", text,
                                 "; close other profilers, or name a libcupti.so that "
                                 "suits the driver and the card in KERNELSCOPE_CUPTI"));
    }
}

} // namespace
} // namespace ks::capture::cuda

extern "C" int InitializeInjection() // NOLINT(readability-identifier-naming)
{
    using namespace ks::capture;
    static std::once_flag once;
    if (Recorder* recorder = Recorder::instance())
        std::call_once(once, [&] { quietly([&] { cuda::start(*recorder); }); });
    return 1;
}
