// The PTX that counts on the device: what countRequest() does on the host, by the lanes of each warp.
#pragma once

#include "engine/client/instrument/Instrumentation.h"

namespace ks {

inline constexpr std::uint64_t blockCounters = 2;  ///< Warps, and their active lanes.
inline constexpr std::uint64_t accessCounters = 5; ///< As in AccessCounts.
/// The mask of its active lanes, and their addresses. After the counters, each access has one that is ideal
/// and one that is not.
inline constexpr std::uint64_t exampleWords = 1 + warpLanes;

struct PtxAccessKind {
    AddressSpace space = AddressSpace::Global;
    std::uint64_t bytes = 0;
    bool isAtomic = false;

    auto operator<=>(const PtxAccessKind&) const = default;
    std::string functionName() const;
};

/// `ks_select`, the variables that it sets, and the function for each kind of access.
std::string ptxCountingModule(const std::set<PtxAccessKind>& kinds);
/// For the start of each function; one copy of the counters has `counterWords`.
std::string ptxCountingPrologue(std::uint64_t counterWords);
std::string ptxBlockProbe(std::uint64_t counter);
/// Counts an access at `%ks_address` by the lanes in which `%ks_p` holds.
std::string ptxAccessProbe(const PtxAccessKind& kind, std::uint64_t counter, std::uint64_t example);

} // namespace ks
