// Where programs and the user's folders lie.
#pragma once

#include <string>
#include <vector>

namespace ks {

/// The full path of a program on PATH or in one of the further folders; empty if there is none.
std::string findProgram(const std::string& name, const std::vector<std::string>& furtherFolders = {});
std::string executableOf(unsigned process); ///< Empty if it cannot be seen.
std::string ownExecutable();

std::string userDataFolder();  ///< As in "~/.local/share".
std::string userCacheFolder(); ///< As in "~/.cache".

} // namespace ks
