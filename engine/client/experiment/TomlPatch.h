// Changes one setting in a TOML text, and keeps every comment, blank line and the order of the rest.
#pragma once

#include "engine/client/experiment/TomlOutline.h"
#include "engine/common/values/Value.h"

#include <map>

namespace ks {

/// Replaces the value where it stands, or adds it after its neighbours, with a new section if need be.
/// The text must be valid TOML. Where the key has no place in it, as under [[args.x]], it stays as it is.
std::string withSetting(const std::string& toml, const KeyPath& path, const Value& value);
/// Removes the key and all that is under it.
std::string withoutSetting(std::string toml, const KeyPath& path);

/// Moves each of the winner's values to the front of its list in [defines] or [tune].
std::string withWinner(std::string toml, const Value::Table& winner);

/// The experiment at the path `from` as it must read at `to` in order to name the same files; or, for those
/// in `moved`, their new places. Text that is not TOML stays as it is.
std::string relocatedExperiment(const std::string& toml, const std::string& from, const std::string& to,
                                const std::map<std::string, std::string>& moved);

/// The value at `path` under a table; null if there is none.
const Value* findValue(const Value& root, const KeyPath& path);

/// The tunable for one axis of a launch's group size, where an experiment has none of its own: "local_x", and
/// "local_x_2" for the second launch. withWinner() writes these into the launch.
std::string groupSizeName(std::size_t launch, std::size_t axis);
/// The products of a grid's sizes and a block's.
Value::List globalSizesOf(Value::List grid, const Value::List& block);

} // namespace ks
