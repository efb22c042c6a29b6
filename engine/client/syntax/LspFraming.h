// Cuts a language server's output into its messages.
#pragma once

#include "engine/common/base/Json.h"

#include <optional>

namespace ks::syntax {

std::string lspFrame(const Json& message);
/// Takes the first message off the front of `received`, if it is all there. Fails if it is no message.
std::optional<Json> takeLspMessage(std::string& received);

} // namespace ks::syntax
