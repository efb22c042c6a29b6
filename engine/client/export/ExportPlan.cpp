#include "engine/client/export/ExportPlan.h"

#include "engine/common/base/Text.h"

#include <algorithm>

namespace ks {

const exporting::Buffer& exporting::Plan::buffer(const std::string& name) const
{
    const auto found = std::ranges::find(buffers, name, &Buffer::name);
    if (found == buffers.end())
        fail(Cause::Usage,
             concat("'", name, "' is no buffer that a launch takes, so an exported program cannot use it"));
    return *found;
}

std::vector<exporting::Format> exportFormatsOf(Backend backend)
{
#define KS_ROW(name, space) std::vector{backends::space::pythonExport(), backends::space::nativeExport()},
    return std::array{KS_BACKENDS(KS_ROW)}.at(static_cast<std::size_t>(backend));
#undef KS_ROW
}

} // namespace ks
