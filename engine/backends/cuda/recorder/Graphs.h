// Saves launches inside CUDA graphs.
//
// A graph cannot be stopped between its nodes. So before the program launches one that has a wanted kernel,
// its nodes are run one by one, and then all the memory that they can reach is put back as it was.
#pragma once

#include "engine/backends/cuda/recorder/InjectionApi.h"

#include <shared_mutex>

namespace ks::capture::cuda {

/// The executable graph now does what `graph` does.
void noteGraph(Object executable, Object graph);
/// One of its nodes was changed, in a way that the copy does not follow.
void noteGraphChanged(Object executable);
void forgetGraph(Object executable);

/// Counts the graph's launches, and saves those that are wanted while it holds `saving` alone. `mayWait` says
/// whether the device may be waited for then.
void beforeGraphLaunch(Object executable, Object context, std::shared_mutex& saving, bool (*mayWait)());

/// Whether CUPTI's id is that of a stream on which nodes were run, which the program knows nothing of.
bool isOwnStream(std::uint32_t id);

} // namespace ks::capture::cuda
