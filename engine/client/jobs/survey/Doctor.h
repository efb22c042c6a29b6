// Examines machines for what keeps a device from being listed or from working. It changes nothing.
#pragma once

#include "engine/client/doctor/Diagnosis.h"

#include <memory>
#include <stop_token>

namespace ks {

class Machine;

/// With several machines, each finding names its own, and one that cannot be reached is a finding too.
/// A timeout of 0 is the default one.
std::vector<Finding> examineMachines(const std::vector<std::shared_ptr<Machine>>& machines, double timeout,
                                     const std::stop_token& stop);

} // namespace ks
