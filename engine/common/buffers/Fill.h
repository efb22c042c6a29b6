// Writes what an experiment states, in `fill`, in `expect` or for an argument, in a device's layout.
#pragma once

#include "engine/common/base/Bytes.h"
#include "engine/common/expression/Scope.h"
#include "engine/common/values/Value.h"

#include <map>

namespace ks {

/// Which of a buffer's values were written.
struct Coverage {
    std::vector<bool> columns;           ///< Empty for all.
    std::vector<std::uint64_t> elements; ///< Ascending; empty for all.
};

/// `data` holds `count` zeroed elements. With `maySample`, expressions that would take many seconds are
/// computed for a sample of the elements only.
Coverage fillBuffer(const Value& value, const Type& type, std::uint64_t count, std::byte* data,
                    const Scope& scope, bool maySample = false);

/// How many elements the value lists; 0 if it suits any number.
std::uint64_t listedCount(const Value& value, const Type& type);

struct PackedValue {
    Bytes bytes;
    std::map<std::uint64_t, Value> pointers; ///< By offset: what a struct's pointer fields name.
};

/// An argument that is passed by value. Unlike a fill, a number that does not fit its type is refused.
PackedValue packValue(const Value& value, const Type& type, const Scope& scope);

} // namespace ks
