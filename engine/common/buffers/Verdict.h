// The outcome of comparing one buffer with what was expected of it.
#pragma once

#include "engine/common/base/Fields.h"

#include <cstdint>
#include <string>
#include <vector>

namespace ks {

struct Mismatch {
    std::uint64_t index = 0; ///< As `i` counts: components in a buffer of vectors, else elements.
    std::string field;       ///< The column, in a buffer of structs.
    std::string actual, expected;

    KS_FIELDS(index, field, actual, expected)
};

struct Verdict {
    std::uint64_t checked = 0; ///< Values that were compared.
    bool sampled = false;      ///< Checking all of them would have been slow.
    std::uint64_t mismatches = 0;
    double worstAbsolute = 0, worstRelative = 0, worstUlp = 0;
    std::vector<Mismatch> first;

    KS_FIELDS(checked, sampled, mismatches, worstAbsolute, worstRelative, worstUlp, first)
};

} // namespace ks
