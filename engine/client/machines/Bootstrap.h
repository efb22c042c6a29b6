// The shell scripts that find a matching worker on another machine, or receive ours, and start it.
//
// ssh hands its arguments to a login shell of any kind, while srun and docker run them as they are. So the
// launcher gets the one word `sh`, and the script comes on standard input. A shell reads ahead, so nothing
// more is sent until the script has answered.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ks {

/// A script answers in lines that begin with this, and go on with:
/// - `relay`: send the next script.
/// - `need SYSTEM PROCESSOR`: send a line with the worker's size and SHA-256, then the worker.
/// - `start`: the protocol follows.
/// - `terminal`, `unfit WHY` (the worker that was sent does not run), `error WHY`: it has given up.
inline constexpr std::string_view scriptMark = "\x01kernelscope: ";

struct Bootstrap {
    std::vector<std::string> command;
    /// Comes before `script` if the launcher ends in srun. It starts srun, and ends it when the link closes,
    /// which a job in the queue would not notice.
    std::string relay;
    std::string script;
};

Bootstrap bootstrapFor(const std::string& launcher);

/// As one word for sh.
std::string shellWord(const std::string& text);

} // namespace ks
