// Reads the `type` that an experiment states where a signature has none to give: void* and binaries.
#pragma once

#include "engine/common/values/Type.h"
#include "engine/common/values/Value.h"

namespace ks {

/// Takes a name ("float4", or one of `known`), a C struct ("struct { int x; double a, b[2]; }") or a table of
/// fields. No compiler has seen such a struct, so each field goes at its natural alignment.
Type statedType(const Value& value, bool padsVectorsOfThree, const std::vector<Type>& known = {});

} // namespace ks
