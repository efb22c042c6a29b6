#include "engine/backends/cuda/facts/CudaIncludes.h"

#include "engine/common/base/Text.h"

#include <algorithm>

namespace ks {
namespace {

/// An entry that ends in '*' is the start of a family.
bool matchesAny(const std::string& name, std::string_view entries)
{
    return std::ranges::any_of(split(entries, ' '), [&](const std::string& entry) {
        return entry.ends_with('*') ? name.starts_with(entry.substr(0, entry.size() - 1)) : name == entry;
    });
}

} // namespace

bool isDeviceHeader(const std::string& name)
{
    return matchesAny(name, "cuda_fp16.h cuda_fp8.h cuda_fp6.h cuda_fp4.h cuda_bf16.h cuda_pipeline.h "
                            "cuda_pipeline_primitives.h "
                            "cuda_awbarrier.h cuda_awbarrier_primitives.h cooperative_groups.h "
                            "cooperative_groups/* mma.h cub/* nv/* "
                            "cuda/std/* curand_kernel.h cuComplex.h math_constants.h")
               ? !name.starts_with("cub/device/")
               : name.starts_with("cuda/") && !contains(name, ".");
}

bool isHostHeader(const std::string& name)
{
    return !isDeviceHeader(name) &&
           (!contains(name, ".") ||
            matchesAny(
                name,
                "assert.h complex.h ctype.h dirent.h errno.h fcntl.h float.h getopt.h inttypes.h limits.h "
                "malloc.h math.h "
                "memory.h omp.h pthread.h signal.h stdarg.h stdbool.h stddef.h stdint.h stdio.h stdlib.h "
                "string.h strings.h "
                "time.h unistd.h windows.h sys/* bits/* builtin_types.h cuda.h cudaTypedefs.h "
                "cuda_device_runtime_api.h "
                "cuda_runtime.h cuda_runtime_api.h cuda_profiler_api.h cuda_gl_interop.h "
                "cuda_texture_types.h "
                "device_atomic_functions.h device_functions.h device_launch_parameters.h device_types.h "
                "driver_functions.h driver_types.h host_defines.h math_functions.h texture_fetch_functions.h "
                "texture_types.h vector_functions.h vector_types.h cublas.h cublas_v2.h cublasLt.h cudnn.h "
                "cufft.h "
                "curand.h cusolverDn.h cusparse.h cusparse_v2.h nccl.h nvToolsExt.h nvtx3/* thrust/* "
                "cub/device/*") ||
            isTorchHeader(name));
}

bool isRuntimeHeader(const std::string& name)
{
    return matchesAny(name, "cuda_device_runtime_api.h builtin_types.h device_types.h driver_types.h "
                            "driver_functions.h texture_types.h vector_types.h vector_functions.h");
}

bool isTorchHeader(const std::string& name)
{
    return matchesAny(name, "torch/* ATen/* c10/* THC/* pybind11/* Python.h");
}

} // namespace ks
