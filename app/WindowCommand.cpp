#include "app/Command.h"
#include "engine/core/Error.h"

namespace ks {

int runWindow(char*, const std::vector<std::string>&, const std::string&, const std::vector<std::string>&)
{
    fail(Cause::Usage, "this build has no window");
}

} // namespace ks
