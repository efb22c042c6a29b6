// Builds our own kernels. Where the driver does not compile and so has no cache, their binaries are kept on
// disk.
#pragma once

#include "engine/worker/execution/Programs.h"

namespace ks {

/// Afterwards `programs` has it under that key, unless the device or its compiler refuses it.
void buildOwnProgram(const std::string& key, const std::string& code, const Site& site, Programs& programs,
                     Call& call);

} // namespace ks
