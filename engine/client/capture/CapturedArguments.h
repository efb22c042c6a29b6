// States a recorded launch's arguments as an experiment's [args], with the types that the kernel gives them.
#pragma once

#include "engine/client/capture/CaptureFolder.h"
#include "engine/client/capture/Recording.h"
#include "engine/common/plan/RunSpec.h"

namespace ks {

/// A part of a recorded memory that has become one of the experiment's buffers.
struct CapturedBuffer {
    std::string name;
    std::size_t memory = 0;
    std::uint64_t begin = 0, end = 0;
    Type type;
    bool isTyped = false; ///< Otherwise its type is just bytes.
    bool writable = false, changed = false;
};

struct CapturedArguments {
    Value::Table args;
    std::vector<CapturedBuffer> buffers;
};

/// With `splitsPools`, each pointer into a pool gets a buffer that ends where the next one begins. That is
/// smaller and has a type, but is right only if the kernel keeps to those bounds. Fails if the arguments do
/// not fit the kernel.
CapturedArguments stateArguments(const Recording& recording, const capture::Launch& launch,
                                 const Kernel& kernel, const std::vector<Variable>& variables,
                                 bool splitsPools, CaptureFolder& folder);

/// Whether splitting pools makes a difference.
bool pointsIntoPools(const capture::Launch& launch);

} // namespace ks
