// A buffer's values as JSON.
#pragma once

#include "engine/core/Json.h"
#include "engine/core/run/RunResult.h"

namespace ks {

/// Flat, without padding lanes; an object for each struct.
Json valuesJson(BufferView buffer);

} // namespace ks
