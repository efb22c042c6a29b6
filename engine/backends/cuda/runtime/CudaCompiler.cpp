#include "engine/backends/cuda/facts/CudaBinary.h"
#include "engine/backends/cuda/runtime/CudaHeaders.h"
#include "engine/backends/cuda/runtime/CudaServices.h"
#include "engine/backends/cuda/runtime/Nvcc.h"
#include "engine/backends/cuda/runtime/NvrtcApi.h"
#include "engine/common/base/Text.h"
#include "engine/common/protocol/DeviceRequests.h"
#include "engine/common/source/BuildLog.h"

#include <algorithm>

namespace ks {
namespace {

std::vector<const char*> pointersTo(const std::vector<std::string>& texts)
{
    std::vector<const char*> pointers;
    for (const std::string& text : texts)
        pointers.push_back(text.c_str());
    return pointers;
}

bool isMacro(const std::string& option)
{
    return option.starts_with("-D");
}

/// A device that is newer than the compiler gets PTX, which its driver compiles on.
std::string architectureFor(const std::string& wanted)
{
    const int number = architectureNumber(wanted);
    const NvrtcApi& api = nvrtc(number);
    if (api.supported.empty())
        return wanted.empty() ? "sm_75" : wanted;
    const auto [oldest, newest] = std::ranges::minmax(api.supported);
    if (wanted.empty())
        return concat("sm_", std::clamp(90, oldest, newest));
    if (std::ranges::count(api.supported, number)) // the chip's own instructions came with CUDA 12
        return api.major < 12 && wanted.ends_with('a') ? wanted.substr(0, wanted.size() - 1) : wanted;
    if (number < oldest) {
        fail(Cause::NoDevice, concat("NVRTC ", api.major, '.', api.minor, " compiles for sm_", oldest,
                                     " to sm_", newest, ", not for ", wanted,
                                     "; install an older one (conda-forge's cuda-nvrtc=12 goes back to "
                                     "sm_50), and activate its environment or name it in CUDA_HOME"));
    }
    int below = oldest;
    for (const int supported : api.supported)
        below = supported < number ? std::max(below, supported) : below;
    return concat("compute_", below);
}

std::vector<std::string> nvrtcOptions(const Program& program)
{
    // Parameters' names are read from a cubin, which a virtual architecture does not give.
    const std::string architecture = architectureFor(program.architecture);
    std::vector<std::string> options = {
        "-arch=" + (program.debug ? replaced(architecture, "compute_", "sm_") : architecture),
        concat("--pre-include=", preludeName), "-default-device", program.debug ? "-G" : "-lineinfo"};
    if (!program.debug)
        options.emplace_back("--ptxas-options=-v");
    if (std::ranges::none_of(program.options,
                             [](const std::string& option) { return contains(option, "-std="); }))
        options.emplace_back("-std=c++17");
    for (const std::string& folder : cudaIncludeDirs(program))
        options.push_back("-I" + folder);
    // nvcc's own, which users copy from their build files; NVRTC always does as they say, and refuses them.
    std::ranges::copy_if(program.options, std::back_inserter(options), [](const std::string& option) {
        return !option.starts_with("-O") && !contains(option, "-expt-") && option != "-g" &&
               !option.starts_with("-Wall") && !option.starts_with("-Wextra") &&
               !option.starts_with("-Werror") && (!isMacro(option) || option.starts_with("-DNDEBUG="));
    });
    return options;
}

Build compileWithNvrtc(const Program& program)
{
    const NvrtcApi& api = nvrtc(architectureNumber(program.architecture));
    std::vector<std::string> names, texts;
    std::map<std::string, std::string> headers = headersOf(program);
    headers.merge(standInHeaders(program));
    for (const auto& [name, text] : headers) {
        names.push_back(name);
        texts.push_back(name == preludeName ? text + macroLines(program) : text);
    }
    NvrtcProgram handle(api);
    if (api.createProgram(handle.receive(), mainText(program, program.sources).c_str(), "kernelscope.cu",
                          static_cast<int>(names.size()), pointersTo(texts).data(),
                          pointersTo(names).data()) != 0)
        fail(Cause::Driver, "NVRTC could not take the source");
    for (const std::string& instance : program.instances)
        api.addName(handle.get(), instance.c_str());
    const std::vector<std::string> options = nvrtcOptions(program);
    const auto read = [&](auto sizeCall, auto contentCall) {
        std::size_t size = 0;
        std::string text(sizeCall && sizeCall(handle.get(), &size) == 0 ? size : 0, '\0');
        return !text.empty() && contentCall(handle.get(), text.data()) == 0 ? text : std::string();
    };

    Build build{api.compile(handle.get(), static_cast<int>(options.size()), pointersTo(options).data()) == 0};
    build.log = read(api.logSize, api.log).c_str();
    build.architecture = architectureFor(program.architecture);
    build.compiler = concat("NVRTC ", api.major, '.', api.minor);
    if (contains(build.log, "libnvrtc-builtins"))
        fail(Cause::Driver, concat("NVRTC lacks its library libnvrtc-builtins, which belongs beside ",
                                   api.path, "; install the package again"));
    if (!build.succeeded)
        return build;
    build.ptx = read(api.ptxSize, api.ptx).c_str();
    build.binary = toBytes(read(api.cubinSize, api.cubin));
    for (const std::string& instance : program.instances) {
        const char* symbol = "";
        api.loweredName(handle.get(), instance.c_str(), &symbol);
        build.instanceSymbols.emplace_back(symbol);
    }
    return build;
}

} // namespace

void serveCudaCompiler(Server& server)
{
    server.on<CompileSource>([](const CompileSource& request, Call& call) {
        Build build = request.program.useNvcc ? compileWithNvcc(request.program, call.stop())
                                              : compileWithNvrtc(request.program);
        CudaModule module = readPtx(build.ptx);
        build.kernels = std::move(module.kernels);
        build.variables = std::move(module.variables);
        for (Kernel& kernel : build.kernels)
            readResources(build.log, kernel.symbol, kernel.resources);
        return build;
    });
}

} // namespace ks
