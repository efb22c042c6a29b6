// The request by which the app hands a worker a data file that is too large to hold.
#pragma once

#include "engine/common/base/Bytes.h"
#include "engine/common/base/Fields.h"

#include <cstdint>
#include <string>

namespace ks {

/// A part that does not continue what the worker holds is ignored, so an empty one merely asks.
struct PutFilePart {
    static constexpr auto name = "put-file-part";
    using Reply = std::uint64_t; ///< How much of the file the worker holds.
    std::string key;             ///< Stands for the file's hash in a run.
    std::uint64_t size = 0, offset = 0;
    Bytes bytes;
    KS_FIELDS(key, size, offset, bytes)
};

} // namespace ks
