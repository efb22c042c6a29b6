// Recognises kernels by a file's content, also where they are wrapped in a string of the host's language.
#pragma once

#include "engine/backends/Backends.h"

#include <optional>
#include <string>
#include <string_view>

namespace ks {

/// The code inside the file's string literals or its stringifying macro, with the rest blanked out so that
/// lines and columns stay. A file that is not wrapped comes back unchanged.
std::string unwrappedSource(std::string text);

/// The back end whose kernels the text defines, wrapped or not.
std::optional<Backend> backendOfText(std::string_view text);

} // namespace ks
