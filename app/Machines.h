// The machines that a command works on. The states of their links are printed on stderr.
#pragma once

#include "app/CommandLine.h"

namespace ks {

/// One for each launcher, also for one that is repeated; this machine if there is none.
std::vector<std::shared_ptr<Machine>> machinesFor(Engine& engine, const CommandLine& line);

} // namespace ks
