// Reads what clinfo prints, so that a machine without Kernelscope can be explored too.
#pragma once

#include "engine/common/device/Survey.h"

namespace ks {

/// Values take the form that a live survey gives them. Each fails naming the file, and takes other text
/// around the output.
Survey parseClinfoRaw(std::string_view text, const std::string& file);
/// Takes what clinfo prints with no options, or AMD's program of that name; nothing if the text is neither.
std::optional<Survey> parseClinfoText(std::string_view text, const std::string& file);
Survey parseClinfoJson(std::string_view text, const std::string& file);

} // namespace ks
