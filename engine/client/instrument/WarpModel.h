// Replays the logs of single work-items as warps of a GPU would run them, and counts what memory would do.
#pragma once

#include "engine/client/instrument/Instrumentation.h"
#include "engine/client/instrument/Probes.h"

namespace ks {

/// What one request of a warp costs, with `size` bytes for each lane.
AccessCounts countRequest(AddressSpace space, const WarpAddresses& addresses, std::uint64_t size);

/// A launch's log has the copies of each probe's executions, and then the logs of the sampled work-items.
/// Each is the number of its events, the executions of each probe, and then the events: one for
/// each of a probe's first executions, with its number, its address space and the low bits of its address.
inline constexpr int eventProbeShift = 48, eventSpaceShift = 45;

/// For a program from insertProbes(); the caller defines the macros.
class SourceCounters final : public Counters {
public:
    SourceCounters(ProbedProgram probed, std::vector<std::string> files, bool onCpu);

    CounterLayout layoutFor(const LaunchResult& launch) const override;
    LaunchProfile read(LogWords log, const CounterLayout& layout, const LaunchResult& launch,
                       double scale) override;

private:
    std::vector<Probe> m_probes;
    std::vector<std::string> m_files;
    bool m_onCpu;
};

} // namespace ks
