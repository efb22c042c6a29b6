// Makes a buffer's first or expected values on a device.
#pragma once

#include "engine/common/buffers/BufferKernels.h"
#include "engine/worker/arrays/DeviceArrays.h"

namespace ks {

struct FillOrder {
    std::string name;
    Type type;
    std::uint64_t count = 0;
    Bytes background; ///< One element, for what the strokes leave.
    std::vector<StrokeCode> strokes;
    std::vector<std::vector<ArrayPointer>> inputs; ///< Those of each stroke.
};

/// Nothing if the interpreter must do it, or if it would take longer than the seconds. The scope's checkpoint
/// and progress are called between launches.
std::optional<BufferValues> fillOnDevice(DeviceArrays& device, FillOrder order, const Scope& scope,
                                         double seconds);

} // namespace ks
