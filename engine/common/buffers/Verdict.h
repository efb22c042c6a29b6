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

/// Where expected values come from.
enum class Oracle { Experiment, Reference, SecondDevice, FirstConfiguration };
KS_ENUM(Oracle, Experiment, Reference, SecondDevice, FirstConfiguration)

struct Verdict {
    std::uint64_t checked = 0; ///< Values that were compared.
    bool sampled = false;      ///< Checking all of them would have been slow.
    std::uint64_t mismatches = 0;
    double worstAbsolute = 0, worstRelative = 0, worstUlp = 0;
    std::vector<Mismatch> first;
    std::uint64_t unchecked = 0; ///< Expected values that the sample left out.
    std::uint64_t poisoned = 0;  ///< Mismatches that still hold the poison that the buffer started with.
    Oracle oracle = Oracle::Experiment;
    std::string
        passingTolerance;  ///< Where it failed narrowly, keys with which it would pass: "rtol = 0.0003".
    bool onDevice = false; ///< The values were compared there.

    KS_FIELDS(checked, sampled, mismatches, worstAbsolute, worstRelative, worstUlp, first, unchecked,
              poisoned, oracle, passingTolerance, onDevice)
};

} // namespace ks
