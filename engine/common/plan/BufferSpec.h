// Finds which entries of [args] are buffers, and reads their keys.
#pragma once

#include "engine/common/device/DeviceAddress.h"
#include "engine/common/formats/DataFile.h"
#include "engine/common/plan/RunSpec.h"
#include "engine/common/plan/Step.h"

namespace ks {

/// A buffer's first or expected contents. At most one of the two is given.
struct Contents {
    std::optional<Value> value; ///< `fill` or `expect`
    std::optional<Value> file;  ///< `file` or `expect_file`; always a text.

    explicit operator bool() const { return value || file; }
};

struct BufferSpec {
    std::string name;
    Place place;
    Type type;                 ///< Of one element.
    bool taken = false;        ///< Some launch or reference takes it, so it goes to the device.
    bool launched = false;     ///< One of the experiment's own launches takes it.
    bool intermediate = false; ///< A launch reads it through a const pointer after another has written it.
    bool writable = false;     ///< By the experiment's own launches.
    bool writableByReference = false;
    std::uint64_t fixedCount = 0; ///< Of a variable's array.
    bool scratch = false;         ///< It lives on the device alone: never filled, restored or read back.
    bool isImage = false, unitRange = false;
    int dimensions = 0;
    Sampler sampler; ///< Of a CUDA texture.
    std::optional<Value> count, shape;
    Contents initial, expected;
    std::optional<Value> rtol, atol, ulp;
    TableFormat table;
};

/// In the order of [args]. Fails on an unknown key, or a type that cannot be known.
std::vector<BufferSpec> findBuffers(const RunSpec& run, Backend backend);

/// What a launch passes for a parameter: its own `args` entry, or else the parameter's name.
Value boundValue(const LaunchSpec& launch, const Parameter& parameter);
/// Follows names to the entry of [args] that they end at; null if the value names none.
const Setting* namedEntry(const Experiment& experiment, const Value& value);
/// A pointer into a buffer, stated as { buffer = "pool", offset = 256 }.
struct InnerPointer {
    Value buffer, offset; ///< The offset counts the buffer's elements.
};

/// Nothing unless the value names such an entry of [args].
std::optional<InnerPointer> innerPointerOf(const Experiment& experiment, const Value& value);
bool isNull(const Experiment& experiment, const Value& value);

/// Reads `filter`, `address` and `normalized`; other keys are the caller's.
Sampler samplerOf(const Value::Table& keys);
void refuseUnknownKeys(const Value::Table& keys, const std::vector<std::string>& allowed,
                       std::string_view what);

} // namespace ks
