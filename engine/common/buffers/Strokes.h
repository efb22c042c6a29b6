// Splits what an experiment states for a buffer into expressions, each with the place where its values go.
#pragma once

#include "engine/common/expression/Evaluator.h"

#include <map>

namespace ks {

struct Stroke {
    const Value* value;
    Scalar scalar;
    std::uint64_t offset, first, count;
    std::uint64_t components = 1, component = 0; ///< `i` is element × components + component.
    std::string field;
};

struct Strokes {
    std::vector<Stroke> strokes;
    std::map<std::uint64_t, Value> pointers; ///< By offset: what a struct's pointer fields name.
};

/// The strokes point into the value.
Strokes strokesOf(const Value& value, const Type& type, std::uint64_t count);
/// How many elements the value lists; 0 if it suits any number.
std::uint64_t listedCount(const Value& value, const Type& type);

Scope withEnumerators(Scope scope, const Type& type);
Evaluator evaluatorOf(const Stroke& stroke, Scope scope);

} // namespace ks
