// Changes an experiment as the command line asks.
#pragma once

#include "engine/common/plan/Experiment.h"

namespace ks {

/// A TOML array or table if the text is one, else the text of an expression.
Value parseValue(std::string_view text, const Place& place);

/// Applies one --set: `n=4096`, `x.count=n`, `p.pos.x=1`, `v=[1,2]`. A name of [sweep], [tune] or [defines]
/// is pinned there instead. A key drops the one that it rules out: `file` and `fill`, `count` and `shape`,
/// `expect_file` and `expect`.
void overrideArgument(Experiment& experiment, std::string_view keyEqualsValue);

/// The key of a buffer that cannot stand beside `key`; empty if there is none.
std::string conflictingKey(std::string_view key);

} // namespace ks
