// Writes what an experiment states, in `fill`, in `expect` or for an argument, in a device's layout.
#pragma once

#include "engine/common/base/Bytes.h"
#include "engine/common/buffers/Strokes.h"

#include <map>

namespace ks {

/// Which of a buffer's values were written.
struct Coverage {
    std::vector<bool> columns;           ///< Empty for all.
    std::vector<std::uint64_t> elements; ///< Ascending; empty for all.
    bool hasMisfits = false;             ///< Some expected value was wrapped, cut or saturated to be stored.
    std::optional<std::int64_t> overflowAt; ///< The least `i` whose expected value passed 64 bits on the way.
};

/// `data` holds `count` zeroed elements. For an expectation, expressions that would take many seconds are
/// computed for a sample of the elements only.
Coverage fillBuffer(const Value& value, const Type& type, std::uint64_t count, std::byte* data,
                    const Scope& scope, bool isExpectation = false);

/// About how many terms of sum() and its like all elements take together.
double termsOf(const Value& value, const Type& type, std::uint64_t count, const Scope& scope);

/// An expected value as its expression gives it.
struct ExactValue {
    Number number;
    double error = 0; ///< How far rounding may take a right computation from it.
};

/// Computes some elements of the column at that offset again.
using ExactValues = std::function<std::vector<ExactValue>(
    std::uint64_t offset, std::span<const std::uint64_t> elements, const Rounding& rounding)>;

/// The value and what the scope refers to must outlive the function.
ExactValues exactValuesOf(const Value& value, const Type& type, std::uint64_t count, const Scope& scope);

struct PackedValue {
    Bytes bytes;
    std::map<std::uint64_t, Value> pointers; ///< By offset: what a struct's pointer fields name.
};

/// An argument that is passed by value. Unlike a fill, a number that does not fit its type is refused.
PackedValue packValue(const Value& value, const Type& type, const Scope& scope);

} // namespace ks
