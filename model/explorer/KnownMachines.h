// The machines that the user has added in the window, kept among the settings.
#pragma once

#include <string>
#include <vector>

namespace ks {

struct KnownMachine {
    std::string launcher;
    bool connectsAtStart = false;
};

/// Each call reads the file, which other windows may have changed.
std::vector<KnownMachine> knownMachines();
/// False if the settings cannot be written.
bool keepMachine(const KnownMachine& machine);
void forgetMachine(const std::string& launcher);

} // namespace ks
