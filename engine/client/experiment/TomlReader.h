// Reads TOML into values that keep their order and know their place.
#pragma once

#include "engine/common/values/Value.h"

namespace ks {

/// A table. Fails, naming `file` and the line, if the text is not TOML or holds a date.
Value readToml(std::string_view text, const std::string& file);

} // namespace ks
