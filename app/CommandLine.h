// Parses the program's arguments.
#pragma once

#include "app/Command.h"

namespace ks {

struct CommandLine {
    Command* command = nullptr; ///< With its own options filled in; null for the window.
    std::vector<std::string> files;
    std::string selector;
    std::vector<std::string> launchers; ///< Those of --via, then those of --via-file.
    std::vector<std::string> launcherFiles;
    double connectLimit = 0;
    std::string text; ///< Help or the version; if there is any, nothing else is to be done.
};

/// Fails with Cause::Usage.
CommandLine parseCommandLine(int argc, char** argv);

} // namespace ks
