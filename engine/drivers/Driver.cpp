#include "engine/drivers/Driver.h"

#include <algorithm>
#include <array>

namespace ks {
namespace {

constexpr std::array<std::string_view, 4> kindNames = {"opencl", "cuda", "nvrtc", "nvml"};

} // namespace

std::string_view nameOf(DriverId::Kind kind)
{
    return kindNames.at(static_cast<std::size_t>(kind));
}

std::optional<DriverId::Kind> driverKindNamed(std::string_view name)
{
    const auto* found = std::ranges::find(kindNames, name);
    if (found == kindNames.end())
        return std::nullopt;
    return static_cast<DriverId::Kind>(found - kindNames.begin());
}

void serveDriver(Server& server, DriverId::Kind kind)
{
    switch (kind) {
    case DriverId::Kind::OpenCl:
        serveOpenClQueries(server);
        serveOpenClRuns(server);
        serveOpenClBus(server);
        break;
    case DriverId::Kind::Cuda:
        serveCudaQueries(server);
        serveCudaRuns(server);
        serveCudaBus(server);
        break;
    case DriverId::Kind::Nvrtc:
        serveNvrtcQueries(server);
        serveCudaCompiler(server);
        break;
    case DriverId::Kind::Nvml:
        serveNvml(server);
        serveNvmlTroubles(server);
        break;
    }
}

} // namespace ks
