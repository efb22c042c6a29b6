// Takes the time of every CUDA launch from CUPTI's activity records.
#pragma once

#include "engine/recorder/Recorder.h"

namespace ks::capture::cuda {

/// Gives CUPTI's code.
int startActivity();
/// The record of the call with that id belongs to this kernel, whatever others have its name.
void expectActivity(std::uint32_t correlation, const RecordedKernel& kernel);

} // namespace ks::capture::cuda
