// The sums and conditions in a trace that say something of its symbols, each listed once.
#pragma once

#include "engine/client/arguments/trace/KernelTrace.h"

namespace ks::guessing {

struct Evidence {
    explicit Evidence(const KernelTrace& trace);

    /// Indices, and the sums within them, such as the dividend of a quotient. Those of writes come first.
    std::vector<Polynomial> sums;
    std::set<SymbolId> inIndices; ///< All that indices are made of.
    std::set<std::size_t> facts;  ///< Those that hold at some access or in some loop.
};

/// The terms that do not vary.
Polynomial steadyPart(const Symbols& symbols, const Polynomial& value);

} // namespace ks::guessing
