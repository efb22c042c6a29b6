// Reads what clinfo prints, so that a machine without Kernelscope can be explored too.
#pragma once

#include "engine/common/device/Survey.h"

namespace ks {

/// Values take the form that a live survey gives them. Both fail naming the file.
Survey parseClinfoRaw(std::string_view text, const std::string& file);
Survey parseClinfoJson(std::string_view text, const std::string& file);

} // namespace ks
