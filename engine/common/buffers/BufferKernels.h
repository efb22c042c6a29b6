// The kernels that fill and compare buffers on a device, in OpenCL C after deviceFunctions().
#pragma once

#include "engine/common/base/Bytes.h"
#include "engine/common/buffers/Strokes.h"

namespace ks {

/// Its kernel is `paint(RANGE, stride, offset, components, component, constants…, to, inputs…)`. The tally
/// counts the work-items that met something that only the interpreter can settle.
struct StrokeCode {
    std::string source;
    std::uint64_t offset = 0;
    std::vector<std::uint64_t> numbers; ///< From `components` to the last constant.
    std::vector<CodeWriter::Input> inputs;
    bool hasLoops = false;
    bool exact = true; ///< It gives the interpreter's values bit for bit.
};

/// One for each stroke; empty if the value needs the interpreter. The scope's buffers need no data.
std::vector<StrokeCode> codeOf(const Value& value, const Type& type, std::uint64_t count, const Scope& scope,
                               bool isExpectation);

/// The kernels that need no expression; each says what it takes.
std::string_view commonKernels();

/// What the kernel `digest` gives for these bytes, which lie at that offset, a multiple of 4. The digests of
/// a buffer's parts add up to its own.
std::uint64_t digestOf(ByteSpan bytes, std::uint64_t offset = 0);

/// Whether kernels can go through the type's columns: they are few, and aligned.
bool suitsKernels(const Type& type);

} // namespace ks
