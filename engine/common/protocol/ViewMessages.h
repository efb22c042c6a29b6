// Requests that look into the buffers that the worker keeps of a run.
#pragma once

#include "engine/common/buffers/BufferPicture.h"

namespace ks {

struct BufferAddress {
    std::uint64_t dataId = 0;
    std::string name;

    bool operator==(const BufferAddress&) const = default;
    KS_FIELDS(dataId, name)
};

struct ReadSlice {
    static constexpr auto name = "read-slice";
    using Reply = BufferSlice;

    BufferAddress buffer;
    Moment moment = Moment::After;
    std::uint64_t first = 0, count = 0;

    KS_FIELDS(buffer, moment, first, count)
};

struct SummariseBuffer {
    static constexpr auto name = "summarise-buffer";
    using Reply = BufferSummary;

    BufferAddress buffer;
    SummaryQuery query;

    KS_FIELDS(buffer, query)
};

struct DrawBuffer {
    static constexpr auto name = "draw-buffer";
    using Reply = BufferPicture;

    BufferAddress buffer;
    PictureQuery query;

    KS_FIELDS(buffer, query)
};

struct FindMismatch {
    static constexpr auto name = "find-mismatch";
    using Reply = std::optional<std::uint64_t>;

    BufferAddress buffer;
    std::optional<std::uint64_t> from;
    bool backwards = false;

    KS_FIELDS(buffer, from, backwards)
};

} // namespace ks
