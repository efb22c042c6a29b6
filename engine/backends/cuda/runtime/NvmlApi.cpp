#include "engine/backends/cuda/runtime/NvmlApi.h"

#include "engine/common/base/Error.h"
#include "engine/common/base/Text.h"
#include "engine/common/system/SharedLibrary.h"

#include <cstdlib>

namespace ks {
namespace {

NvmlApi loadNvml()
{
    const char* chosen = std::getenv("KERNELSCOPE_NVML");
    const SharedLibrary library({chosen ? chosen : "libnvidia-ml.so.1"});
    if (!library)
        fail(Cause::Driver, library.error());
    NvmlApi api;
    const auto resolveIfThere = [&](auto& call, const char* symbol) {
        if (library.symbol(symbol))
            library.resolve(call, symbol);
    };
#define KS_RESOLVE(name, symbol, parameters) resolveIfThere(api.name, #symbol);
    KS_NVML_CALLS(KS_RESOLVE)
#undef KS_RESOLVE
    library.resolve(api.errorString, "nvmlErrorString");
    if (const int code = api.init())
        fail(Cause::Driver, "starting NVML failed: " + api.describe(code));
    return api;
}

} // namespace

std::string NvmlApi::describe(int code) const
{
    const char* text = errorString ? errorString(code) : nullptr;
    return text ? text : concat("NVML error ", code);
}

const NvmlApi& nvml()
{
    static const NvmlApi api = loadNvml();
    return api;
}

} // namespace ks
