#include "engine/backends/cuda/runtime/CudaServices.h"
#include "engine/backends/cuda/runtime/NvmlApi.h"
#include "engine/common/base/Text.h"
#include "engine/common/protocol/DeviceRequests.h"
#include "engine/common/system/Paths.h"

#include <array>

namespace ks {
namespace {

constexpr std::pair<unsigned long long, std::string_view> throttleReasons[] = {
    {0x4, "its power limit"}, {0x20 | 0x40, "its temperature"}, {0x8 | 0x80, "a hardware slowdown"}};

/// Process ids differ inside a container, so at least `known` of the listed processes are taken to be ours.
std::size_t otherProcesses(nv::Card card, std::size_t known)
{
    std::array<nv::ProcessInfo, 256> processes{};
    unsigned count = processes.size();
    if (nvml().processes(card, &count, processes.data()) != 0)
        return 0;
    std::size_t own = 0;
    for (unsigned k = 0; k < count; ++k)
        own += executableOf(processes[k].id) == ownExecutable();
    return count - std::min<std::size_t>(std::max(own, known), count);
}

std::vector<std::string> findInterference(const FindInterference& request, Call&)
{
    std::vector<std::string> troubles;
    nv::Card card = nullptr;
    if (nvml().byUuid(concat("GPU-", request.uuid).c_str(), &card) != 0)
        return troubles;
    unsigned long long reasons = 0;
    nvml().throttleReasons(card, &reasons);
    for (const auto& [bits, reason] : throttleReasons) {
        if ((reasons & bits) != 0)
            troubles.push_back(concat("the GPU was throttled by ", reason));
    }
    if (const std::size_t others = otherProcesses(card, request.ownProcesses))
        troubles.push_back(
            concat(others == 1 ? "another process uses" : concat(others, " other processes use"),
                   " the GPU, which may slow the kernel"));
    return troubles;
}

} // namespace

void serveNvmlInterference(Server& server)
{
    server.on<FindInterference>(findInterference);
}

} // namespace ks
