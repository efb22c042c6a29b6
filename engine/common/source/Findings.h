// Reads the logs of Oclgrind and compute-sanitizer into one finding for each cause.
#pragma once

#include "engine/common/source/Kernel.h"
#include "engine/common/source/SourceFiles.h"

namespace ks {

struct CheckedBuffer {
    std::string name;
    std::uint64_t elementSize = 1, count = 0;

    KS_FIELDS(name, elementSize, count)
};

/// `buffers` are those on the device, in the order in which they were allocated.
std::vector<Diagnostic> readFindings(std::string_view log, const SourceFiles& source,
                                     const std::vector<CheckedBuffer>& buffers);

} // namespace ks
