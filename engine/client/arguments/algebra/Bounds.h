// The largest and the smallest value of an index over all work-items and passes, as an expression.
#pragma once

#include "engine/client/arguments/algebra/Symbols.h"

namespace ks::guessing {

/// The result does not vary; nothing means that no bound was found. The symbols' present values decide signs,
/// and which of several bounds is the tightest.
std::optional<Polynomial> upperBound(Symbols& symbols, const Polynomial& value, const Facts& facts);
std::optional<Polynomial> lowerBound(Symbols& symbols, const Polynomial& value, const Facts& facts);

} // namespace ks::guessing
