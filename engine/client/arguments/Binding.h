// Ties an experiment's entries to the parameters of its kernels, where their names alone do not.
#pragma once

#include "engine/common/device/DeviceAddress.h"
#include "engine/common/plan/RunSpec.h"

namespace ks {

/// Takes the kernel of that name, with or without its namespace; the only one if the name is empty.
const Kernel& chooseKernel(const std::vector<Kernel>& kernels, const std::string& name, const Place& place);

/// A binary's parameters have no names, so they take those of the launch's `args`, or else of [args], in
/// order; and what the binary does not report of their types, they take from the values.
void nameByPosition(Kernel& kernel, const LaunchSpec& launch, const Experiment& experiment);

/// Refuses a launch's `args` entry that its kernel lacks, and moves buffers that are stated within a launch
/// or a struct to [args].
void liftBuffers(RunSpec& run);

/// Chooses each image's type and channels, where they are not stated, by the calls that the source makes.
void chooseImageFormats(RunSpec& run, std::string_view source);

/// Entries of [args] that no kernel takes and no expression mentions: most likely misspelt.
std::vector<Setting> unusedEntries(const RunSpec& run);

} // namespace ks
