// Where launchers come from: a file that the command line names, and the user's SSH configuration.
#pragma once

#include "engine/common/device/Survey.h"

namespace ks {

inline constexpr std::size_t maxMachines = 256;

/// Trimmed; empty for "local", which is this machine. Fails with Cause::Usage on one that cannot be meant.
std::string checkedLauncher(const std::string& text);
/// One on each line; empty lines and those that begin with # are skipped.
std::vector<std::string> readLaunchers(const std::string& path);

/// Machines that call themselves the same get their launcher, and if need be a number, added to their name.
void nameApart(std::vector<Survey>& surveys, const std::vector<std::string>& launchers);

/// The hosts that ~/.ssh/config and the files that it includes name without a pattern, in their order.
std::vector<std::string> sshHosts();

} // namespace ks
