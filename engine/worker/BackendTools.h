// What the worker does differently for each back end.
#pragma once

#include "engine/common/protocol/SurveyRequests.h"
#include "engine/worker/execution/Checking.h"

namespace ks {

class BackendTools {
public:
    /// The drivers that list devices, each for a process of its own. It may add facts about the host.
    virtual std::vector<DriverId> drivers(Json& host) const = 0;
    /// Adds what is too slow for a plain listing.
    virtual void addDetails(DriverAnswer&, DriverProcess&, const SurveyMachine&, const std::stop_token&) const
    {
    }
    /// Adds what the back end's other drivers have reported about the host.
    virtual void completePlatform(Platform&, const Json& /*host*/) const {}

    /// The kernels of a precompiled program, if they can be read without a driver.
    virtual std::optional<Build> readPrecompiled(const Program&) const { return std::nullopt; }
    /// Where a disassembler is missing, its listing says how to get it.
    virtual std::vector<GeneratedCode> generatedCode(const StoredProgram& stored,
                                                     const std::stop_token& stop) const = 0;

    /// A program from OpenCL C of our own, as in `buffers/DeviceFunctions.h`, that rounds every operation.
    virtual Program ownProgram(const std::string& code, const DeviceLimits& limits) const = 0;

    /// The driver that checked kernels run in, if it is not the device's own. Fails if there is no checker,
    /// saying how to install it.
    virtual std::optional<DriverId> findChecker() const = 0;
    virtual void check(CheckSession& session) const = 0;

protected:
    ~BackendTools() = default;
};

#define KS_ROW(name, space)                                                                                  \
    namespace backends::space {                                                                              \
    const BackendTools& tools();                                                                             \
    }
KS_BACKENDS(KS_ROW)
#undef KS_ROW

inline const BackendTools& toolsOf(Backend backend)
{
#define KS_ROW(name, space) backends::space::tools,
    constexpr std::array rows = {KS_BACKENDS(KS_ROW)};
#undef KS_ROW
    return rows.at(static_cast<std::size_t>(backend))();
}

} // namespace ks
