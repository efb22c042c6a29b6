// A trace as JSON, and as a listing with the values beside each line.
#pragma once

#include "engine/client/instrument/Trace.h"
#include "engine/client/report/ProfileReport.h"

namespace ks {

/// Files within `folder` are named relative to it. Past `maxSteps` the middle is left out, but for the steps
/// that lead to the focus.
Json traceJson(const Trace& trace, const std::string& folder, std::size_t maxSteps = 250'000);
std::string traceText(const Trace& trace, const SourceTexts& sources, const std::string& folder,
                      std::size_t maxSteps);

std::string traceTitle(const Trace& trace); ///< "Work-item 21 of saxpy"
std::string valueText(const Trace& trace,
                      const TraceValue& value); ///< "1.5", "(1, 2)", "{x = 1, m = 2}", "y + 3"
/// What the step assigned, and then what it read: "sum = 3.5  ← x[2] = 1.5".
std::string stepText(const Trace& trace, std::size_t step);

} // namespace ks
