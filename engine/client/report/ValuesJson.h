// A buffer's values as JSON.
#pragma once

#include "engine/common/base/Json.h"
#include "engine/common/plan/RunResult.h"

namespace ks {

/// Flat, without padding components; an object for each struct.
Json valuesJson(BufferView buffer);

} // namespace ks
