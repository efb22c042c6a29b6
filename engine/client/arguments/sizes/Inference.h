// Works out one launch's integers, buffer sizes and grid from the trace of its kernel, as expressions.
#pragma once

#include "engine/client/arguments/sizes/ProblemSize.h"
#include "engine/client/arguments/sizes/StatedValues.h"
#include "engine/client/arguments/trace/KernelTrace.h"
#include "engine/client/syntax/HostLaunch.h"

namespace ks::guessing {

struct InferredValue {
    std::string name, text, reason;
    bool isHelper = false; ///< No parameter has that name.
};

struct InferredBuffer {
    Memory memory;
    std::vector<std::string> shape; ///< The slowest first.
    std::string fill, valuesDoubt;  ///< Both are empty unless indices or bounds depend on its values.
    std::string usualFill;          ///< For an input; empty for the one that its type suggests.
    std::string reason;
    double count = 1;
};

struct Inference {
    std::vector<InferredValue> values;
    std::vector<InferredBuffer> buffers;
    std::vector<Parameter> variables;
    std::vector<std::string> global, groups, local; ///< `local` is empty if any size will do.
    std::string launchReason, groupReason;
    std::string sharedBytes;
    bool isCooperative = false;
    std::vector<Doubt> doubts;
    std::vector<Doubt> overruns; ///< The fixed arrays that are too small for these sizes.
    ProblemSize size;
    double work = 0; ///< Operations, roughly.
};

struct InferenceOptions {
    syntax::HostLaunch host;
    ProblemSize size;
    std::int64_t maxGroupItems = 1024;
    bool choosesGroup = true; ///< Otherwise local memory is stated in terms of `local_size`.
};

/// The entry of a buffer whose size is stated, if the launch is to have one work-item for each of its
/// elements whatever the size of a group. `isAllStated` says that only the launch is missing.
std::optional<std::string> bufferThatSizesLaunch(const TraceSubject& subject, StatedValues& stated,
                                                 bool isAllStated);

Inference infer(const TraceSubject& subject, StatedValues& stated, const InferenceOptions& options);

} // namespace ks::guessing
