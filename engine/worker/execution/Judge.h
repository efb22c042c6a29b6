// Holds the outputs of one execution against all that is expected of them.
#pragma once

#include "engine/worker/RunStore.h"
#include "engine/worker/execution/RunData.h"

namespace ks {

struct Judgement {
    bool holds = true;
    std::vector<BufferResult> buffers;
    std::vector<CheckResult> checks;
    std::vector<std::string> warnings;
    RunStore::Buffers contents;
};

/// By the name of their buffer.
using ReferenceOutputs = std::map<std::string, std::shared_ptr<const BufferValues>>;

/// Each buffer's `after` is the execution's output.
Judgement judgeOutputs(RunData& data, const Experiment& experiment, const ReferenceOutputs& references);

} // namespace ks
