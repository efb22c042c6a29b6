// Compares a buffer with what was expected of it.
#pragma once

#include "engine/common/buffers/Tolerance.h"
#include "engine/common/buffers/Verdict.h"

namespace ks {

struct Expected {
    const std::byte* values = nullptr; ///< In the buffer's layout.
    Coverage coverage;
    ExactValues exact; ///< Empty unless an expression says what the buffer should hold.
    bool isExact =
        true; ///< False: the values are another computation's, and `exact` tells only their errors.
};

struct Comparison {
    Verdict verdict;
    Bytes mismatched; ///< As in BufferContents.
    /// Values that match only because the expected one was wrapped, cut or saturated, and the first of them.
    std::uint64_t narrowed = 0;
    Mismatch firstNarrowed;
};

Comparison compareBuffers(BufferView actual, const Expected& expected, const Tolerance& tolerance);

/// Fills a buffer with values that show if a kernel leaves them there.
void poisonBuffer(const Type& type, std::uint64_t count, std::byte* data);

std::uint64_t countNans(BufferView buffer);

} // namespace ks
