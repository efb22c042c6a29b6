// States an argument's bytes as an experiment does.
#pragma once

#include "engine/common/base/Bytes.h"
#include "engine/common/values/Type.h"
#include "engine/common/values/Value.h"

#include <functional>

namespace ks {

/// Gives the value of the pointer field at that offset. `name` is the field's path, joined by underscores.
using PointerNamer = std::function<Value(std::uint64_t offset, const std::string& name, const Type& element)>;

/// The value of that type which begins at byte `at`. Opaque fields are left out.
Value typedValue(const Type& type, ByteSpan bytes, std::uint64_t at, const std::string& name,
                 const PointerNamer& namePointer);

} // namespace ks
