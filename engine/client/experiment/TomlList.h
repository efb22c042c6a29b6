// Gives a list in a TOML text other items, and keeps the spelling and the comments of those that stay.
#pragma once

#include "engine/client/experiment/TomlOutline.h"
#include "engine/common/values/Value.h"

namespace ks {

/// The new text of `list`, which holds `old`. Comments move with their item, and outlast one that goes.
std::string rewrittenList(const std::string& toml, const std::vector<TomlItem>& items, const TomlItem& list,
                          const Value::List& old, const Value::List& wanted);

} // namespace ks
