// What a chip could do at best, from its specifications. Nothing is guessed, so an unknown chip has no peak.
#pragma once

#include "engine/common/device/Device.h"

#include <cstdint>

namespace ks {

/// Tensor rates are for dense matrices.
enum class Precision { Fp16, Fp32, Fp64, TensorFp16, TensorBf16, TensorTf32, TensorFp8, TensorInt8 };

std::string architectureName(const Device& device); ///< Empty if unknown.
std::optional<std::uint64_t> coreCount(const Device& device);

/// Operations a second, counting a fused multiply-add as two.
std::optional<double> theoreticalFlops(const Device& device, Precision precision);
/// Bytes a second to and from global memory.
std::optional<double> theoreticalBandwidth(const Device& device);
/// Bytes a second in one direction over PCIe; known only after NVML has been read.
std::optional<double> theoreticalLinkBandwidth(const Device& device);

} // namespace ks
