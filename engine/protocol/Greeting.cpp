#include "engine/protocol/Greeting.h"

#include "engine/core/Error.h"
#include "engine/core/Text.h"

#include <ProtocolBuild.h>

namespace ks {

std::string_view protocolBuild()
{
    // Volatile, so that no optimiser turns the text into operands of instructions.
    static const char* volatile text = KS_PROTOCOL_BUILD;
    return text;
}

void checkGreeting(std::string_view build)
{
    if (build == concat(protocolBuild(), '\r'))
        fail(Cause::Driver, "a terminal changes the link's bytes: take -t or --pty out of the launcher");
    if (build != protocolBuild())
        fail(Cause::Driver, concat("the worker is version ", build.substr(0, 64), ", but this program needs ",
                                   protocolBuild()));
}

} // namespace ks
