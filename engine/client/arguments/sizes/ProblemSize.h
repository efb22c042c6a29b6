// What callers of the inference get to see of it.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace ks {

/// The sizes that were free to choose. Runs that are to be compared must share them.
struct ProblemSize {
    std::int64_t scale = 0; ///< Of each size that `values` lacks; 0 to choose one.
    std::map<std::string, std::int64_t> values;
};

/// An argument that could not be worked out.
struct Doubt {
    std::string name, reason;
};

} // namespace ks
