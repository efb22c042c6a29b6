// What a source says of how a kernel is launched: `<<<grid, block>>>` and `__launch_bounds__`.
//
// It is read from the tokens, because host code rarely compiles without its headers.
#pragma once

#include "engine/client/syntax/SourceSet.h"
#include "engine/common/values/Scalar.h"

namespace ks::syntax {

/// Only what is constant is known.
struct HostLaunch {
    using Extent =
        std::vector<std::optional<std::int64_t>>; ///< x first; empty if not even its rank is known.

    Extent grid, block;
    std::vector<std::optional<Number>> arguments;
    std::optional<std::int64_t> maxThreads;
};

/// Of the first launch whose block is known, or else of the first. `constants` are the template's arguments.
HostLaunch findHostLaunch(const SourceSet& sources, const std::string& kernel,
                          const std::map<std::string, std::int64_t>& constants);

} // namespace ks::syntax
