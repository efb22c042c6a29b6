// Ends a launcher and all that it has started, also when the app is killed and cannot do so itself.
//
// A launcher that may ask for a password stays in the terminal's process group, so its children have no group
// to be ended by. They inherit a mark in their environment instead, and a small process waits for the app's
// end.
#pragma once

#include "engine/common/system/Process.h"

namespace ks {

class Reaper {
public:
    static constexpr std::string_view flag = "--reap";

    /// Marks the launcher that `spec` describes. `program` calls runReaper() when it gets the flag.
    Reaper(const std::string& program, ProcessSpec& spec);
    /// Waits until they have ended.
    ~Reaper();

    void follow(const Process& launcher);

private:
    std::string m_mark;
    Process m_process;
};

/// Waits for the end of its standard input. A process that has left the launcher's session is a daemon, such
/// as ssh's shared connection, and is spared.
int runReaper(std::string_view mark);

} // namespace ks
