// Sets up a machine whose OpenCL drivers are the ones that a test names.
#pragma once

#include "tests/support/Sandbox.h"

namespace ks::test {

using Environment = std::map<std::string, std::string>;

/// Each name is "pocl", "system" (all that are registered), "oclgrind", or a behaviour of tests/fakes/icd.
/// The variables also hide CUDA, so that results are the same on a machine with a GPU, and give drivers a
/// minute, since a busy machine builds a kernel slowly.
Environment withDrivers(const Sandbox& sandbox, const std::vector<std::string>& names);

} // namespace ks::test
