// Looks into arrays without reading them from the device. Their type must suit kernels.
#pragma once

#include "engine/common/buffers/Verify.h"
#include "engine/worker/arrays/DeviceArrays.h"

namespace ks {

/// A verdict only if every value passes: what does not is for compareBuffers() to confirm and to describe.
std::optional<Verdict> verifyOnDevice(DeviceArrays& device, const std::string& name, const Type& type,
                                      const ArrayPointer& actual, const BufferValues& expected,
                                      const Tolerance& tolerance);

std::uint64_t countNansOnDevice(DeviceArrays& device, const std::string& name, const Type& type,
                                const ArrayPointer& array);

/// The elements at `k × distance`, modulo their number.
ArrayPointer sampleOnDevice(DeviceArrays& device, const std::string& name, const Type& type,
                            const ArrayPointer& array, std::uint64_t samples, std::uint64_t distance);

} // namespace ks
