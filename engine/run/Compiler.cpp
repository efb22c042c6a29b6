#include "engine/run/Compiler.h"

#include "engine/Machine.h"
#include "engine/core/Hash.h"
#include "engine/core/Memo.h"
#include "engine/core/Text.h"
#include "engine/core/device/DeviceFacts.h"
#include "engine/data/LargeFile.h"
#include "engine/remote/Vetting.h"

#include <cstdlib>

namespace ks {
namespace {

Memo<Build>& builds()
{
    static Memo<Build> memo(1024);
    return memo;
}

/// One launcher may stand for several workers, side by side or one after another.
std::string heldName(const Machine& machine, const std::string& key)
{
    return concat(machine.isRemote() ? machine.generation() : 0, ' ', key);
}

double compileLimit()
{
    const char* chosen = std::getenv("KERNELSCOPE_COMPILE_TIMEOUT");
    return parseReal(chosen ? chosen : "").value_or(Compile().limit);
}

} // namespace

Site siteOf(const Device& device)
{
    const std::string uuid = cardUuid(device), pci = pciAddress(device);
    const std::string card = device.type != DeviceType::Gpu ? "host"
                             : !uuid.empty()                ? uuid
                             : !pci.empty()                 ? pci
                                                            : device.id;
    return {device.address, card, computeCapability(device) ? uuid : "", limitsOf(device)};
}

Compiler::Compiler(Target target, std::stop_token stop, int lane)
    : m_target(std::move(target)), m_site(siteOf(m_target.device)), m_stop(std::move(stop)), m_lane(lane)
{
}

std::shared_ptr<const Build> Compiler::compile(Program& program) const
{
    program.key = keyOf(program);
    if (auto known = builds().find(heldName(machine(), program.key)))
        return known;
    Build build = machine().call(Compile{m_site, program, m_lane, compileLimit()}, {m_stop});
    vet(build);
    // What is read from a debug build is remembered instead of its large binary.
    return program.debug ? std::make_shared<const Build>(std::move(build))
                         : builds().put(heldName(machine(), program.key), std::move(build));
}

std::string Compiler::keyOf(const Program& program) const
{
    Program bare = program;
    bare.key.clear();
    const Message message = pack(Message::Kind::Event, bare);
    const DeviceAddress& address = m_site.address;
    return contentHash(concat(machine().launcher(), '\n', address.driver.library, address.platform, ':',
                              address.device, device().name, driverVersion(device()),
                              jsonText(message.body, -1), asText(message.payload)));
}

void Compiler::forget(const std::string& key) const
{
    builds().forget(heldName(machine(), key));
    forgetLargeFile(machine(), key);
}

std::string driverVersion(const Device& device)
{
    if (device.address.backend() == Backend::OpenCl)
        return textIn(device.properties, "CL_DRIVER_VERSION");
    const auto version = numberIn(device.properties, "CUDA_DRIVER_VERSION");
    return version ? "CUDA " + releaseText(cudaRelease(*version)) : "";
}

} // namespace ks
