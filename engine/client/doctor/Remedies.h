// The shell commands that the doctor suggests, for the machine's own distribution.
#pragma once

#include <string>
#include <string_view>

namespace ks {

enum class Software {
    Loader,
    Pocl,
    Mesa,
    IntelRuntime,
    NvidiaDriver,
    NvidiaOpenCl,
    AmdFirmware,
    IntelFirmware
};

/// `distribution` is os-release's ID, ID_LIKE and VERSION_CODENAME.
std::string installCommand(std::string_view distribution, Software software);
/// Finds the package that holds a library.
std::string providerCommand(std::string_view distribution, std::string_view library);

/// One word for a shell, whatever the text holds.
std::string shellWord(std::string_view text);

} // namespace ks
