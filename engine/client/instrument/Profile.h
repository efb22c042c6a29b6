// What a kernel did at each source line, and what that says of its speed. Counts are doubles, since those of
// a sample of the groups are scaled to the whole launch.
#pragma once

#include "engine/common/base/Error.h"

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

namespace ks {

inline constexpr std::size_t warpLanes = 32, sectorBytes = 32, sharedBanks = 32, bankBytes = 4;

enum class AddressSpace { Global, Shared, Private, Constant, Generic, Image };
enum class AccessKind { Load, Store, Update, Atomic }; ///< An update is a load and a store, as in `+=`.

/// The address of each lane of one warp; nothing for a lane that was not active.
using WarpAddresses = std::vector<std::optional<std::uint64_t>>;

std::string roundedText(double ratio); ///< "8", "1.5"

struct AccessCounts {
    double requests = 0;     ///< By warps.
    double lanes = 0;        ///< Active in those requests.
    double transactions = 0; ///< Sectors of global memory, or wavefronts of shared memory.
    double ideal = 0;        ///< The fewest transactions that could serve those lanes.
    double addresses = 0;    ///< Of an atomic: the distinct ones of each request.

    void add(const AccessCounts& other, double scale = 1);
};

/// The loads, the stores or the atomics that one line makes in one array.
struct AccessProfile {
    Place place;
    AddressSpace space = AddressSpace::Global;
    AccessKind kind = AccessKind::Load;
    std::string array;      ///< Empty if it is not known.
    std::uint64_t size = 0; ///< Bytes for each lane.
    AccessCounts counts;
    WarpAddresses example; ///< One of its worse requests.
};

struct LineProfile {
    Place place;
    double executions = 0;       ///< By work-items.
    double instructions = 0;     ///< By warps. From a source, one for each operator.
    double laneInstructions = 0; ///< The same, by active lanes.
    double flops = 0, doubleFlops = 0;
    double privateBytes = 0; ///< Moved to and from private arrays that are not in registers.
    AccessCounts global, shared, atomics;
    double costShare = 0; ///< Of the kernel's estimated cost.
    std::optional<double> stallShare;
    std::string stallReason; ///< The commonest.

    double activeShare() const { return instructions > 0 ? laneInstructions / instructions / warpLanes : 1; }
    void add(const LineProfile& other);
};

/// One of the experiment's launches, over all passes of its loop.
struct LaunchProfile {
    std::uint64_t groups = 0, sampledGroups = 0;
    std::vector<LineProfile> lines;
    std::vector<AccessProfile> accesses;
    std::uint64_t declaredSharedBytes = 0; ///< By the source, since PoCL 6 reports none.

    LineProfile& lineAt(const Place& place);
    /// Merges it with the same access of another unrolled copy, and adds it to its line.
    void add(const AccessProfile& access);
    double bytes(AccessKind direction) const; ///< Of global memory; an atomic goes both ways.
    double flops() const;
};

struct ProfileFinding {
    std::string kind; ///< As in JSON: "uncoalesced", "bank-conflict".
    Place place;
    std::string message, fix;
    double gain = 1; ///< The estimated speedup of the whole execution.
};

struct HardwareMetric {
    std::string key, label; ///< "l1_hit_rate", "L1 hit rate"
    double value = 0;       ///< A share from 0 to 1, or bytes each second.
    bool isShare = true;
};

struct Profile {
    std::optional<Error> error; ///< Why there are no counts.
    std::string method;         ///< How they were taken, and for what GPU.
    std::string summary;        ///< What limits the kernel.
    bool verified = false;      ///< The instrumented kernel gave the plain one's output.
    std::vector<std::string> notes;
    std::vector<LaunchProfile> launches;
    std::vector<LineProfile> lines;       ///< Of all launches together, by file and line.
    std::vector<ProfileFinding> findings; ///< The largest gain first.
    std::vector<HardwareMetric> metrics;
    double bytesRead = 0, bytesWritten = 0, flops = 0;
    double nanoseconds = 0; ///< What profiling took, beyond the plain run.
};

} // namespace ks
