// Decides which devices of two lists stand side by side.
#pragma once

#include "engine/client/catalog/Sheet.h"

namespace ks {

/// A single device is put beside all those of the other list. Otherwise devices pair up, first those of the
/// same name and back end, then in order; one that is left over stands beside an empty column.
std::vector<Sheet> pairUp(const std::vector<Subject>& a, const std::vector<Subject>& b);

} // namespace ks
