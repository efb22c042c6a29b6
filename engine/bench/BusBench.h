// The benchmarks of what lies between a host and its device: transfers and launches.
#pragma once

#include "engine/Target.h"
#include "engine/core/bench/BenchResult.h"
#include "engine/protocol/BusRequests.h"

#include <stop_token>

namespace ks {

/// One request serves two benchmarks, so its answer is kept.
class BusBench {
public:
    BusBench(Target target, std::stop_token stop);

    /// Fails with Cause::NoDevice if the machine has no such link.
    BenchResult measure(const Benchmark& benchmark);

private:
    BenchResult measureTransfer(const Benchmark& benchmark);
    BenchResult measureLaunch(const Benchmark& benchmark);
    int findPeer() const;

    Target m_target;
    std::stop_token m_stop;
    std::map<TimeTransfers::Route, std::vector<TransferTimes>> m_transfers;
    std::optional<LaunchTimes> m_launches;
};

} // namespace ks
