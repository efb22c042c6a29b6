// The command line with which clangd reads an experiment's files.
#pragma once

#include "engine/common/plan/DeviceLimits.h"
#include "engine/common/plan/Experiment.h"

namespace ks {

/// Without the file's name. `files` are those that a build has read. For C++, it writes a header to the
/// cache.
std::vector<std::string> editorArguments(const Experiment& experiment, const DeviceLimits& limits,
                                         const std::vector<std::string>& files,
                                         const Value::Table& guessedMacros);

} // namespace ks
