// The operators and functions of expressions, each as a loop over many values.
#pragma once

#include "engine/common/values/Scalar.h"

#include <string>
#include <vector>

namespace ks {

/// Where both loops exist, the integer one is taken if all operands are integers.
struct Operation {
    template <class T>
    using Loop = void (*)(const T* const* operands, T* results, std::size_t count);

    std::string_view name;
    std::size_t arity = 0;
    Loop<std::int64_t> integers = nullptr;
    Loop<double> doubles = nullptr;
    bool givesInteger = false; ///< The floating-point loop gives 0 or 1.
    bool divides = false;      ///< The second integer operand must not be 0.
};

/// The loop for operands of which one is unsigned; for a shift, the first.
Operation::Loop<std::int64_t> unsignedLoopOf(const Operation& operation);

/// Whether the integer loop's result can pass 64 bits.
bool mayOverflow(const Operation& operation);
/// For such an operation, the one whose floating-point loop gives the result that has not wrapped.
const Operation& unwrappedOf(const Operation& operation);

/// Also takes C's names for float: "sqrtf".
const Operation* findOperation(std::string_view name, std::size_t arity);
std::vector<std::string> functionNames();
/// pi, M_PI, true, inf, FLT_MAX and their like.
std::optional<Number> builtinConstant(std::string_view name);

} // namespace ks
