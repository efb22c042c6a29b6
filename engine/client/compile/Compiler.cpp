#include "engine/client/compile/Compiler.h"

#include "engine/client/machines/LargeFile.h"
#include "engine/client/machines/Machine.h"
#include "engine/client/machines/ReplyValidation.h"
#include "engine/common/base/Hash.h"
#include "engine/common/base/Memo.h"
#include "engine/common/base/Text.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/device/DeviceFacts.h"

#include <cstdlib>

namespace ks {
namespace {

Memo<Build>& builds()
{
    static Memo<Build> memo(1024);
    return memo;
}

/// One launcher may start several workers, at the same time or one after another.
std::string heldName(const Machine& machine, const std::string& key)
{
    return concat(machine.isRemote() ? machine.generation() : 0, ' ', key);
}

double compileLimit()
{
    const char* chosen = std::getenv("KERNELSCOPE_COMPILE_TIMEOUT");
    return parseDouble(chosen ? chosen : "").value_or(Compile().limit);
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

Compiler::Compiler(Target target, std::stop_token stop, int queue)
    : m_target(std::move(target)), m_site(siteOf(m_target.device)), m_stop(std::move(stop)), m_queue(queue)
{
}

std::shared_ptr<const Build> Compiler::compile(Program& program) const
{
    program.key = keyOf(program);
    if (auto known = builds().find(heldName(machine(), program.key)))
        return known;
    Build build = machine().call(Compile{m_site, program, m_queue, compileLimit()}, {m_stop});
    validateReply(build);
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

} // namespace ks
