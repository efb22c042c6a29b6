// The requests by which the app has a worker run a kernel under a checker.
#pragma once

#include "engine/common/protocol/RunRequests.h"
#include "engine/common/source/Findings.h"

namespace ks {

/// See BackendTools::findChecker().
struct FindChecker {
    static constexpr auto name = "find-checker";
    using Reply = std::optional<DriverId>;

    Backend backend = defaultBackend;

    KS_FIELDS(backend)
};

struct Checked {
    RunResult result;
    std::string log;      ///< The checker's.
    std::string coverage; ///< What was looked for, and in how much of the launch.
    std::vector<CheckedBuffer> buffers;

    std::vector<std::string> missing; ///< As in Executed.
    KS_FIELDS(result, log, coverage, buffers, missing)
};

struct CheckRun {
    static constexpr auto name = "check-run";
    using Reply = Checked;

    Execute execution; ///< With one run.

    KS_FIELDS(execution)
};

} // namespace ks
