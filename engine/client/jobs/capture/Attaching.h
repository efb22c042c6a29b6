// Gives a binary's experiment, such as a capture, the kernel's source in the binary's place.
#pragma once

#include "engine/client/machines/Target.h"
#include "engine/common/plan/Experiment.h"

#include <stop_token>

namespace ks {

/// `toml` is the draft's text, and `stated` how it should spell the source's path. Gives the text with that
/// source, and with the arguments under the names and types that the source has for them. Blocks.
std::string withAttachedSource(const Target& target, const Draft& draft, const std::string& toml,
                               const std::string& stated, const std::stop_token& stop);

} // namespace ks
