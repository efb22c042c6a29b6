// Turns a built program into text, with the tools that the machine has.
#pragma once

#include "engine/worker/run/Programs.h"

namespace ks {

/// Where a tool is missing, its listing says how to get it.
std::vector<GeneratedCode> generatedCode(const StoredProgram& stored, const std::stop_token& stop);

} // namespace ks
