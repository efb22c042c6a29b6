// What the names in an expression stand for.
#pragma once

#include "engine/common/base/Error.h"
#include "engine/common/values/Type.h"

#include <functional>

namespace ks {

/// Any of the functions may be empty.
struct Scope {
    std::function<std::optional<Number>(const std::string& name)> number;
    /// The view must last as long as the evaluation.
    std::function<std::optional<BufferView>(const std::string& name, bool after)> buffer;
    std::function<std::vector<std::string>()> knownNames; ///< For "did you mean".
    /// Called often during long work, which it may end by failing. Without it, work is bounded instead.
    std::function<void()> checkpoint;
    std::uint64_t seed = 0;       ///< Of random() and randint().
    double secondsToVerify = 0;   ///< Expected values that would take longer are computed for a sample.
    bool watchesOverflow = false; ///< Integers that pass 64 bits outside a cast are noted.
    std::function<void(double)> progress; ///< The share of a buffer that has been filled.

    /// This scope with one more number, which hides any other of its name.
    Scope with(std::string name, Number value) const
    {
        Scope inner = *this;
        inner.number = [outer = number, name = std::move(name), value](const std::string& wanted) {
            return wanted == name ? value : outer ? outer(wanted) : std::nullopt;
        };
        return inner;
    }
};

} // namespace ks
