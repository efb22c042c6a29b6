#include "engine/common/base/Version.h"

namespace ks {

std::string_view productVersion()
{
    return KS_VERSION;
}

} // namespace ks
