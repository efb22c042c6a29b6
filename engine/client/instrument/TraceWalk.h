// Finds the way through a trace, as a debugger's commands do. Each takes a step and gives one.
#pragma once

#include "engine/client/instrument/Trace.h"

namespace ks {

enum class Stepping { Into, Over, Out };

/// Stays at the record's first or last step where there is no other.
std::size_t stepFrom(const Trace& trace, std::size_t step, Stepping how, bool backwards);
/// The next execution of the line, or else the first.
std::optional<std::size_t> runToLine(const Trace& trace, std::size_t step, const FileLine& line);
/// The line's latest execution up to the step, or else its first.
std::optional<std::size_t> nearestVisit(const Trace& trace, std::size_t step, const FileLine& line);
/// The first value that holds a NaN or an infinity.
const TraceValue* firstNonFinite(const Trace& trace);

/// What the step's call has assigned by the end of it: each variable's latest value, in the source's order,
/// and then what the step loaded.
std::vector<const TraceValue*> variablesAt(const Trace& trace, std::size_t step);
/// The step itself, then that of its caller, and so on.
std::vector<std::size_t> callStackAt(const Trace& trace, std::size_t step);

} // namespace ks
