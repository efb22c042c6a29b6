// Arguments that describe buffers instead of only pointing to one: arrays of pointers, PyTorch's packed
// accessors, and tensor maps.
#pragma once

#include "engine/common/plan/Step.h"
#include "engine/worker/execution/RunData.h"

namespace ks {

ValueArgument pointerTableArgument(const std::vector<BufferArgument>& pointers);
/// Fails unless the buffer's shape has as many axes as the accessor.
ValueArgument accessorArgument(const Parameter& parameter, const RunData::Buffer& buffer);
/// `keys` are `box` and `swizzle`. Fails, naming the rule, where the hardware would refuse the map.
ValueArgument tensorMapArgument(const Value::Table& keys, const RunData::Buffer& buffer, const Scope& scope);

} // namespace ks
