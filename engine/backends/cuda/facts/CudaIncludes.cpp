#include "engine/backends/cuda/facts/CudaIncludes.h"

#include "engine/common/base/Text.h"

#include <algorithm>

namespace ks {
namespace {

bool startsWithAny(const std::string& name, std::string_view prefixes)
{
    return std::ranges::any_of(split(prefixes, ' '),
                               [&](const std::string& prefix) { return name.starts_with(prefix); });
}

} // namespace

bool isDeviceHeader(const std::string& name)
{
    return startsWithAny(
               name, "cuda_fp cuda_bf16 cuda_pipeline cuda_awbarrier cooperative_groups mma.h cub/ cuda/ nv/ "
                     "curand_kernel.h cuComplex.h math_constants.h") &&
           !name.starts_with("cub/device/");
}

bool isHostHeader(const std::string& name)
{
    return !isDeviceHeader(name) &&
           (!contains(name, ".") ||
            startsWithAny(name, "std assert.h ctype.h errno.h fcntl.h float.h inttypes.h limits.h malloc.h "
                                "math.h memory.h omp.h "
                                "pthread.h signal.h string.h time.h unistd.h sys/ cuda.h cuda_runtime "
                                "cuda_profiler_api.h cuda_gl "
                                "device_ driver_ vector_types.h vector_functions.h builtin_types.h texture_ "
                                "cublas cudnn cufft "
                                "curand.h cusolver cusparse nccl.h nvToolsExt nvtx3/ thrust/ cub/device/"));
}

} // namespace ks
