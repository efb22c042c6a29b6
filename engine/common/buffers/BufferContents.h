// One buffer of a finished run, as the worker holds it.
#pragma once

#include "engine/common/base/Bytes.h"
#include "engine/common/values/Type.h"

#include <memory>

namespace ks {

struct BufferContents {
    Type type;
    std::uint64_t count = 0;
    std::vector<std::uint64_t> shape; ///< Slowest first.
    ByteSpan before, after;
    /// Empty if nothing mismatched. Otherwise one bit for each value, the lowest first, at `element * columns
    /// + column`; `expected` has the buffer's layout and is valid where a bit is set.
    ByteSpan mismatched, expected;
    std::vector<std::shared_ptr<const void>> owners; ///< Keep the spans alive.

    bool isMismatch(std::uint64_t value) const
    {
        return !mismatched.empty() && (std::to_integer<int>(mismatched[value / 8]) >> value % 8 & 1) != 0;
    }
};

} // namespace ks
