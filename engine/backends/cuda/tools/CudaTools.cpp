// What the worker does for CUDA: it reads and disassembles binaries, and checks kernels with
// compute-sanitizer.
#include "engine/backends/cuda/facts/CudaBinary.h"
#include "engine/backends/cuda/runtime/NvrtcApi.h"
#include "engine/common/base/Text.h"
#include "engine/worker/BackendTools.h"
#include "engine/worker/execution/Disassembly.h"

namespace ks::backends::cuda {
namespace {

std::string findSanitizer()
{
    std::string sanitizer = findCudaTool("compute-sanitizer");
    if (sanitizer.empty())
        fail(Cause::NoDevice, "checking CUDA needs compute-sanitizer; install the CUDA toolkit, or "
                              "conda-forge's cuda-sanitizer-api");
    return sanitizer;
}

/// As much of OpenCL C as our own kernels use.
constexpr std::string_view openClWords = R"(
typedef unsigned char uchar;
#define ushort unsigned short
#define uint unsigned
#define ulong unsigned long long
#define __kernel extern "C" __global__
#define __global
#define __local __shared__
#define get_group_id(axis) blockIdx.x
#define get_local_id(axis) threadIdx.x
#define barrier(fence) __syncthreads()
#define as_double __longlong_as_double
#define as_ulong (ulong)__double_as_longlong
#define as_float __uint_as_float
#define as_uint __float_as_uint
#define mul_hi __umul64hi
#define popcount __popcll
#define atomic_add atomicAdd
#define FLOATS_ARE_WHOLE 1
)";

class Tools final : public BackendTools {
    Program ownProgram(const std::string& code, const DeviceLimits& limits) const override
    {
        return {.backend = Backend::Cuda,
                .content = toBytes(concat(openClWords, code)),
                .options = {"--fmad=false"},
                .architecture = concat("sm_", limits.computeCapability)};
    }

    std::vector<DriverId> drivers(Json&) const override { return {{Backend::Cuda}}; }

    void completePlatform(Platform& platform, const Json& host) const override
    {
        for (const char* key : {"NVRTC_VERSION", "NVRTC_SUPPORTED_ARCHS"}) {
            if (host.contains(key))
                platform.properties[key] = host[key];
        }
    }

    std::optional<Build> readPrecompiled(const Program& program) const override
    {
        const std::string_view content = asText(program.content);
        CudaModule module = content.starts_with(elfMagic) ? readCubin(program.content)
                                                          : readPtx(content.substr(0, content.find('\0')));
        return Build{.succeeded = true,
                     .compiler = "precompiled",
                     .kernels = std::move(module.kernels),
                     .variables = std::move(module.variables)};
    }

    std::vector<GeneratedCode> generatedCode(const StoredProgram& stored,
                                             const std::stop_token& stop) const override
    {
        const std::string_view binary = asText(
            stored.program.form == Program::Form::Precompiled ? stored.program.content : stored.build.binary);
        std::vector<GeneratedCode> code;
        if (!stored.build.ptx.empty())
            code.push_back({"PTX", stored.build.ptx});
        if (binary.empty())
            return code;
        std::optional<GeneratedCode> text = asAssembly(binary);
        code.push_back(
            text
                ? std::move(*text)
                : GeneratedCode{
                      "SASS", disassemble(binary.starts_with(elfMagic)
                                              ? std::vector<std::string>{findCudaTool("nvdisasm"), "-c", "-g"}
                                              : std::vector<std::string>{findCudaTool("cuobjdump"), "-sass"},
                                          binary,
                                          "Install the CUDA toolkit's nvdisasm and cuobjdump (conda-forge: "
                                          "cuda-nvdisasm, cuda-cuobjdump) to see SASS.",
                                          stop)});
        return code;
    }

    std::optional<DriverId> findChecker() const override
    {
        findSanitizer();
        return std::nullopt;
    }

    void check(CheckSession& session) const override
    {
        std::vector<std::string> tools;
        // After a bad access, the other tools would only fault as well.
        for (const char* tool : {"memcheck", "synccheck", "racecheck", "initcheck"}) {
            const std::string log = session.folder.path(tool);
            session.run({{findSanitizer(), "--tool", tool, "--log-file", log, "--print-limit", "200",
                          "--show-backtrace", "no", "--report-api-errors", "no", "--padding", "4096"}},
                        session.request.timeout);
            session.checked.log += session.folder.read(tool);
            tools.emplace_back(tool);
            if (session.checked.result.status == RunStatus::Timeout ||
                contains(session.checked.log, "= Invalid "))
                break;
        }
        session.checked.coverage = concat("compute-sanitizer ran ", join(tools, ", "),
                                          " over the whole launch; it sees races in shared memory only");
    }
};

} // namespace

const BackendTools& tools()
{
    static const Tools row;
    return row;
}

} // namespace ks::backends::cuda
