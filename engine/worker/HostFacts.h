// What the worker can learn of its machine from files and variables, with no driver loaded.
#pragma once

#include "engine/common/device/MachineFacts.h"

namespace ks {

Json describeHost();

/// The drivers that an OpenCL loader would load, by the variables of both Debian's and Khronos's loader.
std::vector<IcdRegistration> registeredIcds();

/// Fills in what needs no driver: installed libraries, variables, device nodes and PCI cards.
void addSystemFacts(MachineFacts& facts);

} // namespace ks
