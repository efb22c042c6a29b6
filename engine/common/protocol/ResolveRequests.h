// The request by which the app learns what a run's names and launches come to, without running anything.
#pragma once

#include "engine/common/protocol/RunRequests.h"

namespace ks {

/// A number, a value that is passed as a whole, or a buffer.
struct ResolvedValue {
    std::string name;
    Type type;                        ///< Of one element.
    std::vector<std::uint64_t> shape; ///< Empty unless it is a buffer.
    std::string key;                  ///< Of a buffer; it changes with the first contents.
    Bytes bytes;                      ///< In the device's layout. A buffer has them only on request.
    Bytes expected;                   ///< With `steps`, if the experiment states every value beforehand.
    std::optional<double> rtol, atol, ulp;

    KS_FIELDS(name, type, shape, key, bytes, expected, rtol, atol, ulp)
};

struct Resolved {
    std::vector<std::string> missing;  ///< As in Executed.
    std::vector<ResolvedValue> values; ///< A name that stands for no value is left out.
    Sequence firstPass;

    KS_FIELDS(missing, values, firstPass)
};

struct Resolve {
    static constexpr auto name = "resolve";
    using Reply = Resolved;

    Execute execution; ///< With one run.
    std::vector<std::string> names;
    bool contents = false; ///< Also give the buffers' first contents.
    bool steps = false;    ///< Also give the steps of the first pass, and what is expected.

    KS_FIELDS(execution, names, contents, steps)
};

} // namespace ks
