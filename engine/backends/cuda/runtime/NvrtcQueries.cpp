// Says which NVRTC there is, and whether it can compile at all.
#include "engine/backends/cuda/runtime/CudaServices.h"
#include "engine/backends/cuda/runtime/NvrtcApi.h"
#include "engine/common/base/Text.h"
#include "engine/common/device/PropertyDecoding.h"
#include "engine/common/protocol/SurveyRequests.h"

namespace ks {
namespace {

DriverAnswer describeCompiler(const DescribeDriver&, Call&)
{
    DriverAnswer answer;
    try {
        const NvrtcApi& api = nvrtc();
        answer.host = {{"nvrtc_loaded", true},
                       {"NVRTC_VERSION", 1000 * api.major + 10 * api.minor},
                       {"NVRTC_SUPPORTED_ARCHS", knownArchitectures()}};
    } catch (const Failure& failure) {
        answer.host["nvrtc_loaded"] = false;
        answer.hostErrors["nvrtc_loaded"] = failure.error().message;
    }
    return answer;
}

Nothing tryCompiler(const TryDevice&, Call& call)
{
    call.enter({"compiling a trivial kernel"});
    const NvrtcApi& api = nvrtc();
    NvrtcProgram program(api);
    if (api.createProgram(program.receive(), "__global__ void twice(int* x) { *x *= 2; }", "twice.cu", 0,
                          nullptr, nullptr) != 0)
        fail(Cause::Driver, "it cannot create a program");
    if (const int code = api.compile(program.get(), 0, nullptr)) {
        std::size_t size = 0;
        api.logSize(program.get(), &size);
        std::string log(size + 1, '\0');
        api.log(program.get(), log.data());
        fail(Cause::Driver, concat("error ", code, ": ", trimmed(cleanText(log.substr(0, 300)))));
    }
    return {};
}

} // namespace

void serveNvrtcQueries(Server& server)
{
    server.on<DescribeDriver>(describeCompiler);
    server.on<TryDevice>(tryCompiler);
}

} // namespace ks
