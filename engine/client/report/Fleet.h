// Sorts machines into groups of identical ones, and finds those that differ from the rest.
#pragma once

#include "engine/common/device/Survey.h"

#include <span>

namespace ks {

struct Oddity {
    std::size_t machine = 0;
    /// "unreachable", "driver-error", "missing-device", "extra-device", "other-devices", "driver",
    /// "pcie-width", "pcie-generation", "memory", "compute-units", "power-limit", "ecc", "mig", "benchmark"
    std::string kind;
    std::string message; ///< Says what the others have, too.
};

struct Fleet {
    /// The machines that answered, by index; the largest group first. Benchmarks do not split a group.
    std::vector<std::vector<std::size_t>> groups;
    std::vector<Oddity> oddities; ///< In the order of the machines.
};

/// A machine is compared with those with the same kind of card. The most common value counts as normal; in a
/// tie, the better one does.
Fleet surveyFleet(std::span<const Survey> surveys);

/// "4 × NVIDIA H100 (CUDA), …"
std::string inventoryText(const Survey& survey);

} // namespace ks
