#include "engine/common/protocol/Greeting.h"

#include "engine/common/base/Error.h"
#include "engine/common/base/Text.h"

namespace ks {

extern const char* const protocolBuildName; // written by cmake/ProtocolBuild.cmake

std::string_view protocolBuild()
{
    return protocolBuildName;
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
