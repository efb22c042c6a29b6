// Reruns an experiment with one work-item's steps recorded. These calls block: make them inside an Engine
// job.
#pragma once

#include "engine/client/instrument/Trace.h"
#include "engine/client/jobs/run/Run.h"

namespace ks {

/// The work-item with that global id.
struct ItemQuestion {
    std::vector<std::int64_t> id;
    std::string launch; ///< Its number from 1, or its kernel's name; empty for the first.
    std::uint64_t iteration = 0;
    std::vector<std::int64_t> group; ///< If it is given, `id` is the local id within this group.
};

/// The one that last writes an element, such as "y[21]", "image[3][4]" or "p[2].mass".
struct WriterQuestion {
    std::string element;
};

/// The one that wrote what a traced work-item then read; see originOf().
struct OriginQuestion {
    WorkItem reader;
    std::string name;
    TracedArray array;
    std::uint64_t offset = 0, size = 0, record = 0;
};

/// The one that made the first access out of bounds, or else wrote the first wrong value.
struct FailureQuestion {};

using TraceQuestion = std::variant<FailureQuestion, ItemQuestion, WriterQuestion, OriginQuestion>;

ItemQuestion questionFor(const WorkItem& item);
/// Nothing unless the value was read from a buffer or from shared memory.
std::optional<OriginQuestion> originOf(const Trace& trace, const TraceValue& value);

/// `plain` is the result of the same draft and options, which may have faulted. Never throws.
Trace traceRun(const Target& target, const Draft& draft, const RunOptions& options, const RunResult& plain,
               const TraceQuestion& question, const std::stop_token& stop);

/// One value of a trace, as each work-item of the group had it at the same execution of its line.
struct GroupValues {
    std::optional<Error> error;
    std::string name;
    Trace holder; ///< Gives the values' types and bytes.
    std::vector<ItemId> ids;
    std::vector<std::optional<TraceValue>> values; ///< Nothing for one that did not get there.
};

/// Never throws.
GroupValues traceGroup(const Target& target, const Draft& draft, const RunOptions& options,
                       const RunResult& plain, const Trace& trace, const TraceValue& value,
                       const std::stop_token& stop);

} // namespace ks
