// Decides whether the host or the device fills and verifies. The device is far quicker, once it has compiled.
#pragma once

#include "engine/common/plan/DeviceLimits.h"

namespace ks {

/// KERNELSCOPE_FILL may say `host`, or `device` for wherever that is possible.
enum class FillChoice { Automatic, Host, Device };
FillChoice fillChoice();

/// Whether a run's buffers should stay on the device, given the values of its largest.
bool paysToStay(const DeviceLimits& limits, std::uint64_t values, bool hasExpectation);
/// In such a run, whether a buffer is worth kernels of its own.
bool paysForKernels(std::uint64_t values);
/// In any other run, whether so many terms of sum() and its like are.
bool paysForTerms(const DeviceLimits& limits, double terms);

} // namespace ks
