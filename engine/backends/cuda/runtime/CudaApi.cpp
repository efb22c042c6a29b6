#include "engine/backends/cuda/runtime/CudaApi.h"

#include "engine/common/base/Text.h"
#include "engine/common/system/SharedLibrary.h"
#include "engine/driver/Driver.h"

#include <cstdlib>

namespace ks {
namespace {

std::string describeWith(const CudaApi& api, int code)
{
    const char *name = nullptr, *meaning = nullptr;
    if (api.errorName && api.errorString && api.errorName(code, &name) == 0 &&
        api.errorString(code, &meaning) == 0)
        return concat(meaning, " (", name, ")");
    return concat("CUDA error ", code);
}

CudaApi loadCuda()
{
    const char* chosen = std::getenv("KERNELSCOPE_CUDA");
    const SharedLibrary library({chosen ? chosen : "libcuda.so.1"});
    if (!library)
        throw LoadFailure("no CUDA driver", library.error());
    CudaApi api;
#define KS_RESOLVE(name, symbol, parameters) library.resolve(api.name, #symbol);
    KS_CUDA_CALLS(KS_RESOLVE)
#undef KS_RESOLVE
    if (!api.deviceUuid)
        library.resolve(api.deviceUuid, "cuDeviceGetUuid");
    api.path = library.path();
    if (!api.init)
        throw LoadFailure("no CUDA driver", api.path + " lacks cuInit");
    if (const int code = api.init(0))
        throw LoadFailure(concat("starting CUDA failed with error ", code), describeWith(api, code), code);
    return api;
}

} // namespace

const CudaApi& cuda()
{
    static const CudaApi api = loadCuda();
    return api;
}

std::string describeCudaError(int code)
{
    return describeWith(cuda(), code);
}

void checkCuda(int code, std::string_view doing, Cause cause)
{
    if (code != 0)
        fail(cause, concat(doing, " failed: ", describeCudaError(code)));
}

} // namespace ks
