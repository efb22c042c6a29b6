// The benchmarks of transfers and launches.
#pragma once

#include "engine/client/catalog/BenchResult.h"
#include "engine/client/machines/Target.h"
#include "engine/common/protocol/TransferRequests.h"

#include <stop_token>

namespace ks {

/// One request serves two benchmarks, so its answer is kept.
class TransferBench {
public:
    TransferBench(Target target, std::stop_token stop);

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
