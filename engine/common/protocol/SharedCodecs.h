// The codecs of the large structs that many requests carry. They are compiled once, in SharedCodecs.cpp.
#pragma once

#include "engine/common/base/Codec.h"
#include "engine/common/device/MachineFacts.h"
#include "engine/common/plan/DeviceLimits.h"
#include "engine/common/plan/RunResult.h"
#include "engine/common/plan/RunSpec.h"
#include "engine/common/plan/Step.h"
#include "engine/common/source/Program.h"

// clang-format off
#define KS_SHARED_CODECS(X)                                                                                  \
    X(Build) X(BufferLayout) X(Device) X(DeviceAddress) X(DeviceLimits) X(Error) X(MachineFacts) X(Platform) \
    X(Program) X(RunResult) X(RunSpec) X(Sequence) X(Survey) X(Type)
// clang-format on

namespace ks {

#define KS_CODEC(T)                                                                                          \
    extern template Json encode(const T&, Bytes&);                                                           \
    extern template void decode(const Json&, ByteSpan, T&);
KS_SHARED_CODECS(KS_CODEC)
#undef KS_CODEC

} // namespace ks
