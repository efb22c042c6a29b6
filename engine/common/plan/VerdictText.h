// A run's verdict in words, the same in the window, on the command line and in reports.
#pragma once

#include "engine/common/plan/RunResult.h"

namespace ks {

/// "verified", or "partly verified (6.2%)"; empty unless isVerified().
std::string verifiedText(const RunResult& result);
/// "worst error 1.2e-07", "exact" or "by its conditions alone"; empty if nothing was verified.
std::string worstErrorText(const RunResult& result);
std::string mismatchText(const BufferResult& buffer, const Mismatch& mismatch); ///< "y[3] is 1, expected 2"
std::string oracleText(Oracle oracle); ///< " against the reference"; empty for the experiment's own.
/// The first thing that went wrong; empty if nothing did.
std::string failureText(const RunResult& result);
/// The first trial that failed, or else one that could not run: "at n = 257, y[256] is 0, expected 2".
std::string exampleText(const Variation& variation);

/// What makes the times of two runs hard to compare, a sentence for each.
std::vector<std::string> differencesBetween(const RunResult& a, const RunResult& b);

} // namespace ks
