// The man page and the shells' completions, made from the commands' own options so that they cannot go stale.
#pragma once

#include "app/Command.h"

namespace ks {

/// `common` are the options that every command takes.
std::string manPage(const std::vector<Option>& common);
std::string bashCompletion(const std::vector<Option>& common);
std::string zshCompletion(const std::vector<Option>& common);

} // namespace ks
