// Reads the data files that an experiment's buffers name, and gets them ready for the worker.
#pragma once

#include "engine/client/jobs/run/Preparation.h"
#include "engine/common/plan/BufferSpec.h"

namespace ks {

/// Adds them to the prepared run. Only files that `stated`, the user's own experiment, names are read.
void attachDataFiles(Preparation& prepared, const BufferSpec& buffer, const Experiment& stated,
                     const Compiler& compiler);

} // namespace ks
