// Holds our own declarations of the CUDA driver API and of NVRTC against the toolkit's headers.
#include "engine/backends/cuda/runtime/CudaApi.h"
#include "engine/backends/cuda/runtime/NvrtcApi.h"
#include "engine/common/base/Text.h"
#include "engine/common/system/Process.h"
#include "tests/support/Sandbox.h"

#include <filesystem>

using namespace ks;
using namespace ks::test;

namespace {

/// Two functions agree if their parameters have the same sizes, and the structs that they point to as well.
constexpr const char* checks = R"(
#include "engine/backends/cuda/runtime/CudaApi.h"
#include "engine/backends/cuda/runtime/NvrtcApi.h"
#include <cuda.h>
#include <nvrtc.h>
#include <type_traits>
using namespace ks;
template <class T> constexpr std::size_t pointee = 0;
template <class T> requires (std::is_object_v<T> && requires { sizeof(T); }) constexpr std::size_t pointee<T*> = sizeof(T);
template <class A, class B> constexpr bool alike = sizeof(A) == sizeof(B) && (!pointee<A> || !pointee<B> || pointee<A> == pointee<B>);
template <class R, class... A, class S, class... B> constexpr bool agree(R (*)(A...), S (*)(B...)) { return (alike<A, B> && ...); }
#define CALL(name, symbol, parameters) static_assert(agree((int(*) parameters) nullptr, (decltype(&symbol)) nullptr), #symbol);
#define CONSTANT(name, original, value) static_assert(cu::name == original, #original);
KS_CUDA_CALLS(CALL) KS_NVRTC_CALLS(CALL) KS_CUDA_CONSTANTS(CONSTANT)
static_assert(offsetof(cu::Copy3D, to.array) == offsetof(CUDA_MEMCPY3D, dstArray));
static_assert(offsetof(cu::LaunchAttribute, value) == offsetof(CUlaunchAttribute, value));
static_assert(offsetof(cu::TextureDescriptor, flags) == offsetof(CUDA_TEXTURE_DESC, flags));
static_assert(offsetof(cu::ResourceDescriptor, array) == offsetof(CUDA_RESOURCE_DESC, res));
)";

constexpr const char* injectionChecks = R"(
#include "engine/backends/cuda/recorder/InjectionApi.h"
#include <cupti.h>
namespace own = ks::capture::cuda;
using namespace own;
#define OWN_CONSTANT(name, original, value) static_assert(own::name == original, #original);
#define WATCHED(call, name, number) static_assert(number == CUPTI_DRIVER_TRACE_CBID_##name, #name);
#define MEMBER(a, b, c, d) static_assert(offsetof(own::a, b) == offsetof(c, d), #d);
KS_INJECTION_CONSTANTS(OWN_CONSTANT) KS_WATCHED_CALLS(WATCHED) KS_INJECTION_DRIVER_CALLS(CALL) KS_INJECTION_CUPTI_CALLS(CALL)
MEMBER(CallData, symbol, CUpti_CallbackData, symbolName) MEMBER(CallData, correlation, CUpti_CallbackData, correlationId)
MEMBER(ResourceData, module, CUpti_ResourceData, resourceDescriptor) MEMBER(ModuleData, cubin, CUpti_ModuleResourceData, pCubin)
#define RECORD(type) MEMBER(KernelRecord, start, type, start) MEMBER(KernelRecord, stream, type, streamId) \
    MEMBER(KernelRecord, correlation, type, correlationId) MEMBER(KernelRecord, symbol, type, name)
RECORD(CUpti_ActivityKernel5) RECORD(CUpti_ActivityKernel9)
#if CUPTI_API_VERSION >= 130000
RECORD(CUpti_ActivityKernel10)
#endif
MEMBER(LaunchParameters, extra, cuLaunchKernel_params, extra) MEMBER(LaunchParameters, arguments, cuLaunchCooperativeKernel_params, kernelParams)
MEMBER(ConfiguredLaunchParameters, extra, cuLaunchKernelEx_params, extra) MEMBER(KernelNodeParameters, kernel, CUDA_KERNEL_NODE_PARAMS, kern)
MEMBER(Resource, pitch, CUDA_RESOURCE_DESC, res.pitch2D.pitchInBytes) MEMBER(FillNodeParameters, height, CUDA_MEMSET_NODE_PARAMS, height)
)";

constexpr const char* counterChecks = R"(
#include "engine/backends/cuda/runtime/CuptiApi.h"
#include <cupti_pcsampling.h>
#include <cupti_profiler_host.h>
#include <cupti_profiler_target.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>
using namespace ks::cupti;
#define SAME(a, b, c, d) static_assert(sizeof(a) == sizeof(c) && offsetof(a, b) == offsetof(c, d), #c);
SAME(Host, object, CUpti_Profiler_Host_Initialize_Params, pHostObject) SAME(ChipName, name, CUpti_Device_GetChipName_Params, pChipName)
SAME(Names, count, CUpti_Profiler_Host_ConfigAddMetrics_Params, numMetrics) SAME(Array, items, CUpti_Profiler_Host_GetConfigImage_Params, pConfigImage)
SAME(DataSize, size, CUpti_RangeProfiler_GetCounterDataSize_Params, counterDataSize) SAME(PassEnd, isLast, CUpti_RangeProfiler_Stop_Params, isAllPassSubmitted)
SAME(Configuration, level, CUpti_RangeProfiler_SetConfig_Params, targetNestingLevel) SAME(Attribute, values, CUpti_PCSamplingConfigurationInfo, attributeData)
SAME(Evaluation, values, CUpti_Profiler_Host_EvaluateToGpuValues_Params, pMetricValues) SAME(PcSamples, stalls, CUpti_PCSamplingPCData, stallReason)
SAME(SampleBuffer, pcs, CUpti_PCSamplingData, pPcData) SAME(SourceLine, file, CUpti_GetSassToSourceCorrelationParams, fileName)
SAME(StallReasons, names, CUpti_PCSamplingGetStallReasonsParams, stallReasons)
static_assert(+InsufficientPrivileges == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES && +UserRange == CUPTI_UserRange && +UserReplay == CUPTI_UserReplay);
static_assert(+SamplingBuffer == CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_DATA_BUFFER);
)";

} // namespace

class CudaDeclarationsTest : public QObject {
    Q_OBJECT

private slots:
    void matchTheHeaders_data()
    {
        QTest::addColumn<std::string>("header");
        QTest::addColumn<std::string>("code");
        QTest::newRow("running") << std::string("nvrtc.h") << std::string(checks);
        QTest::newRow("capturing") << std::string("cupti.h") << concat(checks, injectionChecks);
        QTest::newRow("counters") << std::string("cupti_range_profiler.h") << std::string(counterChecks);
    }

    void matchTheHeaders()
    {
        QFETCH(std::string, header);
        QFETCH(std::string, code);
        const std::vector<std::string> roots = cudaToolkitRoots();
        const auto root = std::ranges::find_if(roots, [&](const std::string& folder) {
            return std::filesystem::exists(concat(folder, "/include/", header));
        });
        if (root == roots.end())
            QSKIP("needs the CUDA toolkit's headers");
        const Sandbox box;
        const ProgramOutcome outcome =
            runProgram({"g++", "-std=c++20", "-fsyntax-only", "-w", "-I" + sourcePath(""),
                        concat("-I", *root, "/include"), box.write("checks.cpp", code)},
                       120);
        QVERIFY2(outcome.exitCode == 0, outcome.errors.substr(0, 3000).c_str());
    }
};

QTEST_GUILESS_MAIN(CudaDeclarationsTest)
#include "tst_cudadeclarations.moc"
