// Chooses the size of a work-group from the kernel's tiles and local arrays, and from what the host code
// says.
#pragma once

#include "engine/client/arguments/sizes/StatedValues.h"
#include "engine/client/arguments/trace/KernelTrace.h"
#include "engine/client/syntax/HostLaunch.h"

namespace ks::guessing {

struct GroupChoice {
    std::array<std::int64_t, 3> sizes = {1, 1, 1};
    std::array<bool, 3> isAdjustable = {}; ///< The kernel would work with another size.
    bool matters = false; ///< Otherwise the kernel uses only global ids, and any size will do.
    std::string reason;

    GroupShape shape() const;
};

/// `trace` must have the group's sizes as symbols. `maxItems` is what the device allows this kernel.
GroupChoice chooseGroup(KernelTrace& trace, const Kernel& kernel, const syntax::HostLaunch& host,
                        StatedValues& stated, std::int64_t maxItems);

} // namespace ks::guessing
