#include "engine/backends/cuda/runtime/CudaHeaders.h"

#include "engine/backends/cuda/facts/CudaIncludes.h"
#include "engine/backends/cuda/runtime/CudaPrelude.h"
#include "engine/backends/cuda/runtime/LibraryStandIns.h"
#include "engine/backends/cuda/runtime/NvrtcApi.h"
#include "engine/common/base/Text.h"
#include "engine/common/source/Tokens.h"

#include <algorithm>
#include <filesystem>

namespace ks {

namespace fs = std::filesystem;

std::vector<std::string> cudaIncludeDirs(const Program& program)
{
    const NvrtcApi& api = nvrtc(architectureNumber(program.architecture));
    const fs::path own = fs::weakly_canonical(api.path).parent_path().parent_path();
    // Up to CUDA 12, pip has a package for each part.
    if (const fs::path runtime = own.parent_path() / "cuda_runtime/include";
        fs::exists(runtime / "cuda_fp16.h"))
        return {runtime, own.parent_path() / "cuda_cccl/include", own.parent_path() / "cuda_nvcc/include"};
    std::vector<std::string> roots = cudaToolkitRoots(), other;
    roots.insert(roots.begin(), own);
    roots.emplace_back("/usr");
    for (const std::string& root : roots) {
        for (const std::string& folder : {root + "/include", root + "/targets/x86_64-linux/include"}) {
            if (!fs::exists(folder + "/cuda_fp16.h"))
                continue;
            // CUDA 13 moved libcu++ to cccl, and its headers need its own compiler.
            if (root == own || fs::exists(folder + "/cccl") == (api.major >= 13))
                return {folder, folder + "/cccl"};
            other = other.empty() ? std::vector{folder, folder + "/cccl"} : other;
        }
    }
    return other;
}

std::map<std::string, std::string> standInHeaders(const Program& program)
{
    const std::string code =
        concat(allCode(program), join(program.options, " "), ' ', join(program.instances, " "));
    const std::vector<std::string> folders = cudaIncludeDirs(program);
    const auto installed = [&](const std::string& name) {
        return std::ranges::any_of(
            folders, [&](const std::string& folder) { return fs::exists(fs::path(folder) / name); });
    };
    const bool hasToolkit = installed("cuda/std/limits");
    const std::string prelude = cudaPreludeFor(code, hasToolkit);
    // The toolkit's larger headers take tens of milliseconds, so they are read only if their names are used.
    const bool usesRuntime = contains(prelude, "cuda_device_runtime_api.h");
    const bool usesDriverTypes =
        installed("cuda.h") && (contains(code, "CUtensorMap") || mentions(code, "CUdeviceptr") ||
                                mentions(code, "CUDA_VERSION") || contains(code, "cuuint"));

    std::map<std::string, std::string> headers = {{preludeName, prelude}};
    for (const std::string& name : program.includes) {
        if (name == "cub/cub.cuh" && installed(name))
            headers[name] = cubStandIn(code);
        else if (isTorchHeader(name))
            headers[name] = "#include <kernelscope-torch.h>\n";
        else if (name.starts_with("thrust/") && hasToolkit)
            headers[name] = thrustStandIn(code);
        else if (name == "cufft.h" && installed("cuComplex.h"))
            headers[name] =
                "#include <cuComplex.h>\ntypedef float cufftReal;\ntypedef double cufftDoubleReal;\ntypedef "
                "cuComplex cufftComplex;\ntypedef cuDoubleComplex cufftDoubleComplex;\n";
        else if (name == "cudaTypedefs.h" && usesDriverTypes)
            headers[name] = "#include <cuda.h>\n";
        else if (installed(name) &&
                 ((name == "cuda.h" && usesDriverTypes) ||
                  (name == "curand.h" && std::ranges::count(program.includes, "curand_kernel.h") > 0) ||
                  (usesRuntime && isRuntimeHeader(name))))
            continue;
        else if (isHostHeader(name))
            headers[name] = "";
        else if (!installed(name) && !isDeviceHeader(name))
            headers[name] = concat("#warning ", missingHeaderMark, '\n');
    }
    if (std::ranges::any_of(program.includes, isTorchHeader))
        headers["kernelscope-torch.h"] = "#pragma once\n" + torchStandIn(code);
    if (usesDriverTypes) {
        headers["stdlib.h"] = "";
        headers["stdint.h"] = mentions(prelude, "uint32_t") ? "" : "typedef unsigned uint32_t;\n";
        headers["stdint.h"] += mentions(prelude, "uint64_t") ? "" : "typedef unsigned long long uint64_t;\n";
    }
    return headers;
}

} // namespace ks
