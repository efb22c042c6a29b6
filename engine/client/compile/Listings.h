// Links generated code to the source lines that it came from.
#pragma once

#include "engine/common/source/Kernel.h"
#include "engine/common/source/SourceFiles.h"

namespace ks {

/// Reads the line marks of PTX (.loc) and nvdisasm (//## File), and leaves them out.
/// Code that was inlined from a system header belongs to the last line of the user's before it.
Listing linkedListing(std::string name, std::string_view code, const SourceFiles& source);

} // namespace ks
